-- One row per pair of runs, dataset and arm: the items that B gets right more often than A, and less often.
-- The largest changes come first.
create or replace view moved_items as
select
    pair_id, dataset, arm,
    coalesce(list(item order by a_value - b_value, item) filter (b_value > a_value), []) as gained_items,
    coalesce(list(item order by b_value - a_value, item) filter (b_value < a_value), []) as lost_items
from paired_items
where figure = 'accuracy'
group by pair_id, dataset, arm
