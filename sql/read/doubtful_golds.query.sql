-- One row per run, dataset and doubt about its golds, where more answers bear the doubt out than tell against it.
-- A `missing` gold is a spreadsheet's error (the pattern $1), or what pandas or R writes for no value.
-- A `continental` one, such as 12,5 or 1.200, has another value where the comma is the decimal mark.
with written as (
    select
        run, dataset, item, gold, answer, correct,
        if(kind = 'math', regexp_extract(gold_choice, '^[-−$€£\pZ]*(\d[\d.,\pZ]*\d)', 1), '') as number
    from graded
    where kind <> 'mcq' and not parser_graded
),

doubted as (
    select
        *,
        case
            when regexp_full_match(gold, $1 || '|(?i:nan|n/a|null)|NA|<NA>') then 'missing'
            when regexp_full_match(number, '[\d\pZ]+,\d+|[1-9]\d{0,2}(\.\d{3})+(,\d+)?') then 'continental'
        end as doubt,
        -- 1,250 and 1.250 are good numbers as they stand, so each kind is weighed apart from 12,5.
        regexp_extract(number, '^[1-9]\d{0,2}([.,])\d{3}$', 1) as ambiguous_mark
    from written
),

weighed as (
    select
        *,
        regexp_replace(number, '[.\pZ]', '', 'g').replace(',', '.') as meant,
        math_number(math_compact(answer)) as plain,
        coalesce(
            try_cast(plain['numerator'] as double) / try_cast(plain['denominator'] as double),
            try_cast(regexp_extract(replace(answer, ',', ''), '\d*\.?\d+') as double)
        ) as answered,
        not correct and (doubt = 'missing' or answered = try_cast(meant as double)) as bears_out,
        -- A model that also writes 12,5 may mean either.
        correct and not (contains(number, ',') and contains(answer, number)) as tells_against
    from doubted
    where doubt is not null
),

borne_out as (
    select
        run, dataset, doubt, ambiguous_mark,
        count(*) filter (bears_out) as responses,
        count(distinct item) filter (bears_out) as items,
        min({item: item, gold: gold, number: number, meant: meant}) filter (bears_out) as example
    from weighed
    group by run, dataset, doubt, ambiguous_mark
    having responses > count(*) filter (tells_against)
)

select run, dataset, doubt, sum(responses) as responses, arg_min(example, ambiguous_mark) as example
from borne_out
group by run, dataset, doubt
-- One ambiguous gold proves nothing: the model may have slipped by a factor of a thousand.
having sum(items) > 1 or min(ambiguous_mark) = ''
order by run, dataset, doubt
