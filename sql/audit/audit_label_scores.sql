-- One row per parser, over all labels. Precision is over the answers it gave; recall over those there were.
create or replace view audit_label_scores as
with counts as (
    select
        parser,
        place,
        count(*) as labels,
        count(*) filter (outcome = 'found') as found,
        count(*) filter (outcome = 'no_answer') as no_answer,
        count(*) filter (outcome = 'missed') as missed,
        count(*) filter (outcome = 'misread') as misread,
        count(*) filter (outcome = 'invented') as invented
    from audit_label_outcomes
    group by parser, place
)

select
    parser,
    labels,
    found / nullif(found + misread + invented, 0) as "precision",
    found / nullif(found + misread + missed, 0) as recall,
    (found + no_answer) / labels as agreement,
    found, no_answer, missed, misread, invented
from counts
order by place
