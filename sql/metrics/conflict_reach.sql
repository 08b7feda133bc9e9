-- One row per result, and per category of one, that has conflicting responses: its accuracy, and the lowest and
-- highest that reading them all as wrong, or all as right, would give.
create or replace view conflict_reach as
with items as (
    select arm_item_id, count(*) as conflicts, countif(correct)::bigint as right_conflicts
    from cells
    where counted and conflict
    group by arm_item_id
),

totals as (
    select
        run, dataset, arm, category,
        sum(conflicts)::bigint as conflicts,
        min(item) filter (items.conflicts > 0) as example,
        exact_sum(weight * accuracy) / exact_sum(weight) as mean,
        exact_sum(weight * right_conflicts / conditions) / exact_sum(weight) as fall,
        exact_sum(weight * (conflicts - right_conflicts) / conditions) / exact_sum(weight) as rise
    from result_items
    left join items using (arm_item_id)
    where accuracy is not null
    group by grouping sets ((run, dataset, arm), (run, dataset, arm, category))
    having count(conflicts) > 0 and (grouping(category) = 1 or category is not null)
)

select
    run, dataset, arm, category, conflicts, example,
    round(mean, 12) as accuracy,
    round(mean - fall, 12) + 0 as low,
    round(mean + rise, 12) as high,
    round(greatest(fall, rise), 12) as reach
from totals
