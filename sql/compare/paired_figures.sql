-- One row per pair of runs, dataset, arm and figure: B minus A, on the items that have the figure in both.
-- Rows with no dataset and arm are overall, weighted as in overall_results, over the arms that count in both
-- runs; there is none for a figure that one of those arms lacks. Ids restart in each dataset, so there a unit
-- is named with its dataset.
create or replace table paired_figures as
with parts as materialized (
    select pair_id, a.dataset, a.arm, count(*) over (partition by pair_id) as counted_arms
    from run_pairs
    join overall_parts as a on a.run = run_a
    join overall_parts as b on b.run = run_b and a.dataset = b.dataset and a.arm = b.arm
    where a.counted and b.counted
),

whole as (
    select pair_id, figure
    from (select distinct pair_id, dataset, arm, figure from paired_items)
    join parts using (pair_id, dataset, arm)
    group by pair_id, figure, counted_arms
    having count(*) = counted_arms
),

paired_values as materialized (
    select
        {'pair_id': pair_id, 'dataset': dataset, 'arm': arm, 'figure': figure} as key,
        stratum, unit, weight, a_value, b_value - a_value as value
    from paired_items

    union all

    select
        {'pair_id': pair_id, 'dataset': null, 'arm': null, 'figure': figure},
        dataset, dataset || chr(31) || unit, exact_sum(weight),
        exact_sum(weight * a_value) / exact_sum(weight), exact_sum(weight * (b_value - a_value)) / exact_sum(weight)
    from paired_items
    semi join parts using (pair_id, dataset, arm)
    semi join whole using (pair_id, figure)
    group by pair_id, figure, dataset, unit, item
)

select key.pair_id, key.dataset, key.arm, key.figure, items, a, b, difference, low, high, detectable, is_real, p
from paired_gaps(paired_values)
