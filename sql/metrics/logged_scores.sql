-- One row per result for which the source logged verdicts: its accuracy and ours, on the rows that have one,
-- weighted as the result is. `whole` says that every row has.
create or replace view logged_scores as
with items as (
    select
        arm_item_id,
        count(*) as verdicts,
        countif(logged_correct)::bigint as logged_right,
        countif(correct)::bigint as our_right
    from cells
    join (select row_id, logged_correct from counted_rows where logged_correct is not null) using (row_id)
    where counted
    group by arm_item_id
)

select
    result_id, run, dataset, arm,
    sum(verdicts)::bigint as logged_rows,
    bool_and(verdicts is not distinct from conditions) as whole,
    exact_sum(weight * logged_right / conditions) / exact_sum(weight * verdicts / conditions) as logged,
    exact_sum(weight * our_right / conditions) / exact_sum(weight * verdicts / conditions) as ours
from result_items
left join items using (arm_item_id)
where accuracy is not null
group by result_id, run, dataset, arm
having count(verdicts) > 0
