-- One row per pair in math_pairs. The verdict is null unless the two are the same text or plain numbers.
create or replace table math_settled as
with texts as (
    select a as answer from math_pairs
    union
    select b from math_pairs
),

compacted as materialized (
    select answer, math_compact(answer) as compact from texts
),

numbered as materialized (
    select answer, compact, math_number(compact) as number from compacted
),

compared as (
    select
        pairs.a,
        pairs.b,
        x.compact = y.compact or math_same_number(x.number, y.number) as same
    from math_pairs as pairs
    inner join numbered as x on pairs.a = x.answer
    inner join numbered as y on pairs.b = y.answer
)

select a, b, case when same then 'equal' when not same then 'different' end as verdict
from compared;
