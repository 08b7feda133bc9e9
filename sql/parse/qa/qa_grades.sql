-- One row per short answer that was read: its normal form, and its exact match and F1 against the best of
-- the accepted answers. An abstention earns no partial credit, and neither does an answer where none exists.
create or replace table qa_grades as
with normalised as materialized (
    select
        row_id,
        qa_normal(parsed.answer) as normal,
        list_transform(qa_accepted(gold, aliases), lambda wanted: qa_normal(wanted)) as accepted
    from parsed
    join generations using (row_id, kind)
    where kind = 'qa'
)

select
    row_id,
    normal,
    list_contains(accepted, normal) as exact,
    if(
        normal = 'unanswerable' or accepted = ['unanswerable'],
        exact::double,
        list_max(list_transform(
            accepted, lambda wanted: qa_overlap(string_split(normal, ' '), string_split(wanted, ' '))
        ))
    ) as f1
from normalised
where normal is not null
