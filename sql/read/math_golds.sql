-- One row per distinct math gold, with the bare answer that it holds.
create or replace table math_golds as
with written as (
    select gold from usable_rows where kind = 'math'
    union
    select gold from staged_items where kind = 'math'
)

select gold, math_gold(gold) as answer
from written
