-- One row per distinct math gold, with the bare answer that it holds.
create or replace table math_golds as
with written as (
    select distinct gold from generations where kind = 'math'
)

select gold, math_gold(gold) as answer
from written
