-- One row per run, dataset or category whose name is written in several ways.
with places as (
    select run, dataset, category from usable_rows
    union
    select run, dataset, category from staged_items
),

names as (
    select 'runs' as things, '' as within, run as name from places
    union
    select 'datasets', run, dataset from places
    union
    select 'categories', hash(run, dataset)::varchar, category from places where category is not null
)

select distinct things, list(name order by name) as spellings
from names
group by things, within, rtrim(lower(nfc_normalize(name)), '.')
having count(*) > 1
order by all
