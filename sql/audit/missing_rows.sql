-- One row per key that a run should have and lacks.
create or replace view missing_rows as
select arm_items.run, arm_items.dataset, item, arm_items.arm, variant, seed
from arm_items
join conditions using (arm_id)
anti join trials using (arm_item_id, condition_id)
where missing > 0 and min_options <= slots
