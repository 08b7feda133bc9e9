-- One row per item, and distinct math answer and gold that it has in any run and arm.
create or replace table math_answers as
with answers as (
    select distinct dataset, item, choice, gold_choice
    from readings
    where kind = 'math' and choice is not null
)

select dense_rank() over (order by dataset, item) as problem, *
from answers
