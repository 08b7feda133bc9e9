-- One row per pair of runs, dataset of several categories, and category: B's accuracy minus A's, over the arms
-- that count towards the overall figures.
create or replace table category_gaps as
with labelled as materialized (
    select paired_items.*, least(a.category, b.category) as category
    from paired_items
    semi join counted_pairs using (pair_id, dataset, arm)
    join arm_items as a on a.arm_item_id = a_item_id
    join arm_items as b on b.arm_item_id = b_item_id
    where figure = 'accuracy'
),

divided as (
    select pair_id, dataset from labelled group by all having count(distinct coalesce(category, '')) > 1
),

category_values as materialized (
    select
        {'pair_id': pair_id, 'dataset': dataset, 'category': category} as key,
        '' as stratum, unit, item, weight, a_value, b_value - a_value as value
    from labelled
    semi join divided using (pair_id, dataset)
    where category is not null
)

select key.pair_id, key.dataset, key.category, items, a, b, difference, low, high, detectable, is_real
from paired_gaps(category_values)
