-- One row per result and condition. `excess` is how many more items are right here than their own
-- averages predict, and `spread` is the sum of those averages' variances; both count real slots alone.
create or replace table condition_scores as
select
    result_id,
    condition_id,
    least(1, exact_sum(weight * cells.correct::integer) / exact_sum(weight)) as accuracy,
    exact_sum(if(expected, cells.correct::integer - real_accuracy, null)) as excess,
    exact_sum(if(expected, real_accuracy * (1 - real_accuracy), null)) as spread
from cells
join (
    select arm_item_id, result_id, weight, real_correct / real_conditions as real_accuracy
    from result_items
    where weight is not null
) using (arm_item_id)
group by result_id, condition_id
