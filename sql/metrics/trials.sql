-- One row per generation, keyed by number. `expected` is false where the item lacks the condition's slot.
create or replace table trials as
select
    row_id,
    conditions.arm_id,
    arm_item_id,
    condition_id,
    seed,
    complete,
    min_options <= coalesce(arm_items.n_options, 26) as expected,
    correct,
    choice,
    order_key
from marks
join conditions using (condition_id)
join arm_items on arm_items.arm_id = conditions.arm_id and arm_items.item = marks.item
