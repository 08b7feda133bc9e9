-- One row per parser, over all labels. Precision is over the answers it gave; recall over those there were.
create or replace view audit_label_scores as
select
    parser,
    count(*) as labels,
    countif(outcome = 'found') / nullif(count(answer), 0) as "precision",
    countif(outcome = 'found') / nullif(count(label), 0) as recall,
    countif(outcome in ('found', 'no_answer')) / count(*) as agreement,
    count(*) filter (outcome = 'found') as found,
    count(*) filter (outcome = 'no_answer') as no_answer,
    count(*) filter (outcome = 'missed') as missed,
    count(*) filter (outcome = 'misread') as misread,
    count(*) filter (outcome = 'invented') as invented
from audit_label_outcomes
group by parser, place
order by place
