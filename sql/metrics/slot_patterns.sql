-- One row per result that takes the test by shuffles, and pattern among the items that are sometimes right:
-- which conditions the item really has, and how many of them it got right.
create or replace view slot_patterns as
with patterns as (
    select result_id, arm_id, slots, real_correct as correct, count(*) as items
    from result_items
    semi join (from result_designs where uneven and not clustered and not crossed) using (result_id)
    join (select arm_item_id, slots from arm_items) using (arm_item_id)
    where real_correct between 1 and real_conditions - 1
    group by all
)

select result_id, list(condition_id order by condition_id) as condition_ids, correct, items
from patterns
join conditions using (arm_id)
where min_options <= slots
group by result_id, slots, correct, items
