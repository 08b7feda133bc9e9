-- One row per trial, with whether accuracy counts it: not in a slot that the item lacks, where a source asked
-- it all the same. The lm-eval profile does count those, and where such a slot has no row, adds one with
-- the item's original-order answer.
create or replace view cells as
with absent as (
    select arm_item_id, condition_id, seed
    from arm_items
    join conditions using (arm_id)
    where complete and min_options > slots and getvariable('profile') = 'lm-eval'
),

borrowed as (
    select arm_item_id, condition_id, original.row_id, original.correct, original.conflict
    from absent
    anti join trials using (arm_item_id, condition_id)
    join original_trials as original using (arm_item_id)
    qualify row_number() over (
        partition by arm_item_id, condition_id order by original.seed = absent.seed desc, original.seed
    ) = 1
)

select
    arm_item_id, condition_id, row_id, expected, correct, unparsed, conflict,
    expected or getvariable('profile') is not null as counted
from trials
union all
select arm_item_id, condition_id, row_id, false, correct, false, conflict, true from borrowed
