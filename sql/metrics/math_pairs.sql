-- One row per unordered pair of one item's math texts that may be equal: they share a spelling or a
-- fingerprint, or one has the fingerprint `*`. An answer and its gold are also a pair if either cannot be
-- read, so that the answer gets that status. All other texts differ.
create or replace table math_pairs as
with doubted as materialized (
    select problem, text, fingerprints
    from math_texts
    join math_fingerprints using (text)
    where in_doubt
),

keyed as materialized (
    select problem, text, spelling as key from math_texts
    union all
    select problem, text, unnest(fingerprints) from doubted
),

unreadable as (
    select text from math_fingerprints where fingerprints is null
),

paired as (
    select one.text as one, other.text as other
    from keyed as one
    join keyed as other using (problem, key)

    union all

    select one.text, other.text
    from (from doubted where fingerprints = ['*']) as one
    join (from doubted where fingerprints is not null) as other using (problem)

    union all

    select choice, gold_choice
    from math_answers
    where choice in (from unreadable) or gold_choice in (from unreadable)
)

select distinct least(one, other) as a, greatest(one, other) as b
from paired
where one <> other
