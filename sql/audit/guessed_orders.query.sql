-- One row per run, dataset and arm with items whose original order had to be guessed.
select run, dataset, arm, count(distinct item) as items, min(item) as example
from original_trials
join arm_items using (arm_item_id)
where guessed and absent_slots > 0
group by run, dataset, arm
order by run, dataset, arm
