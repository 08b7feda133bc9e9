-- One row per pair of runs, dataset, arm and condition of both: B's accuracy minus A's in that condition.
-- An item that lacks the condition's slot counts there with its own accuracy.
create or replace table paired_conditions as
with verdicts as materialized (
    select arm_item_id, condition_id, correct::integer as correct from cells where counted
),

matched as (
    select pair_id, a.dataset, a.arm, a.condition_id as a_condition_id, b.condition_id as b_condition_id
    from run_pairs
    join conditions as a on a.run = run_a
    join conditions as b
        on b.run = run_b and a.dataset = b.dataset and a.arm = b.arm and a.variant = b.variant and a.seed = b.seed
),

condition_values as materialized (
    select
        {'pair_id': pair_id, 'condition_id': a_condition_id} as key,
        stratum, unit, weight,
        coalesce(a.correct, paired_items.a_value) as a_value,
        coalesce(b.correct, b_value) - coalesce(a.correct, paired_items.a_value) as value
    from paired_items
    join matched using (pair_id, dataset, arm)
    left join verdicts as a on a.arm_item_id = a_item_id and a.condition_id = a_condition_id
    left join verdicts as b on b.arm_item_id = b_item_id and b.condition_id = b_condition_id
    where figure = 'accuracy'
)

select key.pair_id, condition_id, dataset, arm, variant, seed, items, a, b, difference, low, high, detectable, is_real, p
from paired_gaps(condition_values)
join conditions on condition_id = key.condition_id
