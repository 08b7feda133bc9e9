-- One row per trial, and per complete item and slot that it lacks: the grid on which conditions are compared.
-- In such a slot, an item counts with its original-order answer.
create or replace view cells as
with absent as (
    select arm_item_id, condition_id, seed
    from arm_items
    join conditions using (arm_id)
    where complete and absent_slots > 0 and min_options > slots
),

borrowed as (
    select arm_item_id, condition_id, original.row_id, false as expected, original.correct
    from absent
    anti join trials using (arm_item_id, condition_id)
    join original_trials as original using (arm_item_id)
    qualify row_number() over (
        partition by arm_item_id, condition_id order by original.seed = absent.seed desc, original.seed
    ) = 1
)

select arm_item_id, condition_id, row_id, expected, correct, unparsed from trials
union all
select arm_item_id, condition_id, row_id, expected, correct, false from borrowed
