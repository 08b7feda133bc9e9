-- One row per item and math text, answer or gold, that it has. `spelling` is the same for texts that
-- SQL can tell are equal. Where that leaves an item's texts in doubt, they need a worker's fingerprints.
create or replace table math_texts as
with texts as (
    select problem, choice as text from math_answers
    union
    select problem, gold_choice from math_answers where gold_choice is not null
),

compacted as materialized (
    select text, math_compact(text) as compact from (select distinct text from texts)
),

numbered as materialized (
    select text, compact, math_number(compact) as number from compacted
),

reduced as (
    select
        text,
        compact,
        try_cast('0' || number['numerator'] as hugeint) * if(number['negative'], -1, 1) as top,
        try_cast(number['denominator'] as hugeint) as bottom,
        top // gcd(top, bottom) || '/' || bottom // gcd(top, bottom) as lowest_terms
    from numbered
)

select
    problem,
    text,
    coalesce(lowest_terms, compact) as spelling,
    bool_or(lowest_terms is null) over item and min(compact) over item < max(compact) over item as in_doubt
from texts
join reduced using (text)
window item as (partition by problem)
