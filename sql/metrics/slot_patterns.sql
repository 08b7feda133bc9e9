-- One row per result whose items differ in their number of slots, and pattern among the items that are
-- sometimes right: which conditions the item really has, and how many of them it got right.
create or replace view slot_patterns as
with uneven_results as (
    select result_id
    from result_items
    group by result_id
    having bool_or(real_conditions < conditions)
),

patterns as (
    select result_id, arm_id, slots, real_correct as correct, count(*) as items
    from result_items
    semi join uneven_results using (result_id)
    join (select arm_item_id, slots from arm_items) using (arm_item_id)
    where real_correct between 1 and real_conditions - 1
    group by all
)

select result_id, list(condition_id order by condition_id) as condition_ids, correct, items
from patterns
join conditions using (arm_id)
where min_options <= slots
group by result_id, slots, correct, items
