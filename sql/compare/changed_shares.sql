-- One row per pair of runs, dataset, arm and figure of changed_items, with its 95% interval. Rows with no dataset
-- and arm are overall, weighted as in paired_figures. Those between seeds cover the datasets that have a seed arm.
create or replace table changed_shares as
with shares as materialized (
    unpivot (from changed_items) on changed, flipped, seed_changed, seed_flipped into name figure value value
),

share_values as materialized (
    select
        {'pair_id': pair_id, 'dataset': dataset, 'arm': arm, 'figure': figure} as key,
        '' as stratum, unit, weight, value
    from shares

    union all

    select
        {'pair_id': pair_id, 'dataset': null, 'arm': null, 'figure': figure},
        dataset, dataset || chr(31) || unit, weight, value
    from shares
    semi join counted_pairs using (pair_id, dataset, arm)
)

select
    key.pair_id, key.dataset, key.arm, key.figure,
    round(mean, 12) as value, round(low, 12) as low, round(high, 12) as high
from rate_interval(share_values)
