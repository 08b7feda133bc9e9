-- One row per result and condition. An item that lacks the condition's slot counts there with its own accuracy.
-- `excess` is how many more items are right here than their own averages predict, and `spread` is the sum of
-- those averages' variances; both count real slots alone. `noise` is the variance of `accuracy` about the
-- result's, if items were independent and their conditions interchangeable.
create or replace table condition_scores as
with scored as materialized (
    select arm_item_id, result_id, arm_id, weight, accuracy, real_correct / real_conditions as real_accuracy
    from result_items
    where weight is not null
),

means as (
    select result_id, arm_id, exact_sum(weight * accuracy) as mean from scored group by result_id, arm_id
),

departures as (
    select
        result_id,
        condition_id,
        exact_sum(weight * (correct::integer - accuracy)) as departure,
        exact_sum(weight * weight * accuracy * (1 - accuracy)) as noise,
        exact_sum(if(expected, correct::integer - real_accuracy, null)) as excess,
        exact_sum(if(expected, real_accuracy * (1 - real_accuracy), null)) as spread
    from cells
    join scored using (arm_item_id)
    where counted
    group by result_id, condition_id
)

select
    result_id, condition_id,
    least(1, greatest(0, mean + coalesce(departure, 0))) as accuracy,
    noise, excess, spread
from means
join conditions using (arm_id)
left join departures using (result_id, condition_id)
