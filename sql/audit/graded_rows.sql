-- One row per generation, in the order read: what `steady score --rows` writes, with the texts that it may add.
create or replace view graded_rows as
select
    run, dataset, item, arm, variant, seed, kind, category, gold,
    answer, correct, status, rule, conflict, finish_reason,
    question, options, response
from graded
left join (select row_id, question, options, response from generations) using (row_id)
order by row_id
