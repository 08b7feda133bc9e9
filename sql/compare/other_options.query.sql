-- One row per dataset in which runs offer different sets of options under one item id.
with offered as (
    select distinct run, dataset, arm, item, options from generations where len(options) > 0
),

keyed as (
    select
        run, dataset, arm, item,
        min(list_sort(list_transform(options, lambda option: text_key(option)))) as option_keys
    from offered
    group by run, dataset, arm, item
),

differing as (
    select distinct dataset, item
    from keyed
    group by dataset, arm, item
    having min(option_keys) <> max(option_keys)
)

select dataset, count(*) as items, min(item) as example
from differing
group by dataset
order by dataset
