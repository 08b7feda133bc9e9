-- One row per pair of runs, dataset, arm and condition of both: B's accuracy minus A's in that condition.
create or replace table paired_conditions as
with verdicts as materialized (
    select arm_item_id, condition_id, variant, conditions.seed, correct::integer as correct
    from cells
    join conditions using (condition_id)
),

condition_values as materialized (
    select
        {'pair_id': pair_id, 'condition_id': a.condition_id} as key,
        stratum, unit, item, weight,
        a.correct as a_value,
        b.correct - a.correct as value
    from paired_items
    join verdicts as a on a.arm_item_id = a_item_id
    join verdicts as b on b.arm_item_id = b_item_id and a.variant = b.variant and a.seed = b.seed
    where figure = 'accuracy'
)

select key.pair_id, condition_id, dataset, arm, variant, seed, items, a, b, difference, low, high, detectable, is_real
from paired_gaps(condition_values)
join conditions on condition_id = key.condition_id
