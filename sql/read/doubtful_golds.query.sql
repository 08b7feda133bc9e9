-- One row per run, dataset and doubt about its golds, where more answers bear the doubt out than tell against it.
-- A `missing` gold is what a spreadsheet, pandas or R writes for no value.
-- A `continental` one, such as 12,5 or 1.200, has another value where the comma is the decimal mark.
with written as (
    select
        run, dataset, item, gold, answer, correct,
        if(kind = 'math', regexp_extract(gold, '^[$€£\pZ]*(-?\d[\d.,\pZ]*\d)\D*$', 1), '') as number
    from graded
    where kind <> 'mcq' and not parser_graded
),

doubted as (
    select
        *,
        case
            when regexp_full_match(gold, '#(N/A|NAME\?|[A-Z/0]+!)|Err:\d+|(?i:nan|n/a|null)|NA|<NA>') then 'missing'
            when regexp_full_match(number, '-?([\d\pZ]+,\d+|[1-9]\d{0,2}(\.\d{3})+(,\d+)?)') then 'continental'
        end as doubt
    from written
),

weighed as (
    select
        *,
        regexp_replace(number, '[.\pZ]', '', 'g').replace(',', '.') as meant,
        try_cast(regexp_extract(replace(answer, ',', ''), '^\D*?(-?\d*\.?\d+)\D*$', 1) as double) as answered,
        not correct and (doubt = 'missing' or answered = try_cast(meant as double)) as bears_out,
        -- A model that also writes 12,5 may mean either.
        correct and not (contains(number, ',') and contains(answer, number)) as tells_against
    from doubted
    where doubt is not null
)

select
    run,
    dataset,
    doubt,
    count(*) filter (bears_out) as responses,
    min({item: item, gold: gold, meant: meant}) filter (bears_out) as example
from weighed
group by run, dataset, doubt
having responses > count(*) filter (tells_against)
order by run, dataset, doubt
