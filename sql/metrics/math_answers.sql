-- One row per item of a run, and distinct math answer and gold that it has in any arm.
create or replace table math_answers as
with answers as (
    select distinct run, dataset, item, choice, gold_choice
    from readings
    where kind = 'math' and choice is not null
)

select dense_rank() over (order by run, dataset, item) as problem, choice, gold_choice
from answers
