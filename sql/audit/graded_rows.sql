-- One row per generation, in the order read: what `steady score --rows` writes.
create or replace view graded_rows as
select
    run, dataset, item, arm, variant, seed, kind, category, gold,
    answer, correct, status, rule, conflict, finish_reason
from graded
order by row_id
