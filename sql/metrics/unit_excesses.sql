-- One row per clustered or crossed result, unit and condition: that unit's part of condition_scores' `excess`,
-- and of the condition's departure from the result's accuracy.
create or replace table unit_excesses as
select
    result_id, unit, condition_id,
    exact_sum(if(expected, cells.correct::integer - real_correct / real_conditions, 0)) as excess,
    exact_sum(weight * (cells.correct::integer - accuracy)) as departure
from result_items
semi join (from result_designs where clustered or crossed) using (result_id)
join cells using (arm_item_id)
where counted and accuracy is not null
group by result_id, unit, condition_id
