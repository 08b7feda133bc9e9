-- One row per item of a run, and distinct math answer and gold that it has in any arm.
-- Two runs that are compared pool their answers.
create or replace table math_answers as
with answers as (
    select distinct if((select count(*) from chosen_runs) = 2, '', run) as run, dataset, item, choice, gold_choice
    from readings
    where kind = 'math' and choice is not null
)

select dense_rank() over (order by run, dataset, item) as problem, choice, gold_choice
from answers
