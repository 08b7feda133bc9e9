-- One row per pair of runs, dataset, arm, figure (accuracy or cr) and item that has the figure in both.
-- Weights sum to 1 in each arm. A category or a cluster that only one run names holds for both.
create or replace table paired_items as
with matched as (
    select
        pair_id, a.dataset, a.arm, a.item,
        a.arm_item_id as a_item_id,
        b.arm_item_id as b_item_id,
        if(a.averaging = 'macro', least(a.category, b.category), null) as category,
        coalesce('cluster ' || least(a.cluster, b.cluster), 'item ' || a.item) as unit,
        unnest(['accuracy', 'cr']) as figure,
        unnest([a.accuracy, a.cr]) as a_value,
        unnest([b.accuracy, b.cr]) as b_value,
        unnest([1, least(a.cr_weight, b.cr_weight)]) as weight
    from run_pairs
    join result_items as a on a.run = run_a
    join result_items as b on b.run = run_b and a.dataset = b.dataset and a.arm = b.arm and a.item = b.item
),

known as materialized (
    select * exclude (category), if(figure = 'accuracy', coalesce('in ' || category, ''), '') as stratum
    from matched
    where a_value is not null and b_value is not null
),

strata as (
    select
        pair_id, dataset, arm, figure, stratum,
        sum(weight) * count(*) over (partition by pair_id, dataset, arm, figure) as total
    from known
    group by pair_id, dataset, arm, figure, stratum
)

select
    pair_id, dataset, arm, figure, item, a_item_id, b_item_id, stratum, unit, a_value, b_value,
    weight / total as weight
from known
join strata using (pair_id, dataset, arm, figure, stratum)
