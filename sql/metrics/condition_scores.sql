-- One row per result and condition. `excess` is how many more items are right here than their own
-- averages predict, and `spread` is the sum of those averages' variances; both count real slots alone.
create or replace table condition_scores as
select
    result_id,
    condition_id,
    least(1, fsum(weight * cells.correct::integer) / fsum(weight)) as accuracy,
    fsum(cells.correct::integer - real_correct / real_conditions) filter (expected) as excess,
    fsum(real_correct / real_conditions * (1 - real_correct / real_conditions)) filter (expected) as spread
from cells
join result_items using (arm_item_id)
group by result_id, condition_id
