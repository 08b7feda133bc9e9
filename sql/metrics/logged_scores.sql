-- One row per result for which the source logged verdicts: its accuracy and ours, on the rows that have one,
-- weighted as the result is. `whole` says that every row has.
create or replace view logged_scores as
with items as (
    select
        arm_item_id,
        count(*) as logged_rows,
        countif(logged_correct) as logged_right,
        countif(correct) as our_right
    from cells
    join (select row_id, logged_correct from counted_rows where logged_correct is not null) using (row_id)
    where counted
    group by arm_item_id
)

select
    result_id, run, dataset, arm, slice as category,
    bool_and(logged_rows is not distinct from conditions) as whole,
    exact_sum(weight * logged_right / conditions) / exact_sum(weight * logged_rows / conditions) as logged,
    exact_sum(weight * our_right / conditions) / exact_sum(weight * logged_rows / conditions) as ours
from result_items
left join items using (arm_item_id)
where accuracy is not null
group by result_id, run, dataset, arm, slice
having count(logged_rows) > 0
