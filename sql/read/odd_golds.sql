-- One row per distinct gold that may be no answer of its kind, with what it looks like.
create or replace table odd_golds as
with written as (
    select 'math' as kind, gold, answer from math_golds
    union all
    select distinct kind, gold, gold from usable_rows where kind = 'qa' and starts_with(gold, '{')
),

failed as (
    select unnest([a, b]) as answer from math_verdicts where verdict = 'error'
),

described as (
    select
        kind,
        gold,
        case
            when regexp_matches(answer, '^[\[{]\s*\{?["'']') then 'lists or objects'
            when kind = 'qa' then null
            when regexp_matches(answer, '^\(?[A-J][).] \S') then 'labelled options'
            when regexp_full_match(answer, '[\pL.,''’-]*\pL\pL[\pL.,''’-]*( [\pL.,''’-]+){1,9}') then 'words'
            when not regexp_matches(answer, '[\pL\pN∞∅]') then 'marks'
            when regexp_matches(answer, '(?s)(\pL{2,}[ ,].*){6}') then 'prose'
            when try_cast(answer as double) is null and answer in (select answer from failed) then 'not math'
        end as looks_like
    from written
)

select * from described where looks_like is not null
