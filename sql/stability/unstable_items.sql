-- One row per item whose answers change, ranked within its result from the least stable.
create or replace view unstable_items as
select
    result_id, item, category, pattern, accuracy, cr, changes,
    row_number() over (partition by result_id order by changes desc, abs(accuracy - 0.5), item) as place
from item_stability
where changes > 0
