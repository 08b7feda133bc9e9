-- One row per complete item and condition of its arm: the grid on which conditions are compared.
-- In a slot that it lacks, an item counts with its original-order answer.
create or replace view cells as
with absent as (
    select arm_id, arm_item_id, condition_id, seed
    from arm_items
    join conditions using (arm_id)
    where complete and absent_slots > 0 and min_options > n_options
),

borrowed as (
    select arm_id, arm_item_id, condition_id, original.row_id, false as expected, original.correct, original.choice
    from absent
    anti join trials using (arm_item_id, condition_id)
    join original_trials as original using (arm_item_id)
    qualify row_number() over (
        partition by arm_item_id, condition_id order by original.seed = absent.seed desc, original.seed
    ) = 1
)

select arm_id, arm_item_id, condition_id, row_id, expected, correct, choice from trials where complete
union all
select arm_id, arm_item_id, condition_id, row_id, expected, correct, choice from borrowed
