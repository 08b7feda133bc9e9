-- One row per run, dataset and arm, with the counts that warnings rest on.
create or replace view arm_health as
select
    run, dataset, arm,
    count(*) as items,
    count(*) filter (complete) as complete_items,
    sum(generations) as generations,
    sum(missing) as missing,
    sum(unparsed) as unparsed,  -- null where there are no generations, or verdicts alone
    coalesce(sum(truncated), 0) as truncated,
    coalesce(sum(with_finish_reason), 0) as with_finish_reason,
    sum(too_long) as too_long,
    count(*) filter (not comparable) as incomparable,
    min(item) filter (not comparable) as incomparable_item
from arm_items
join (select arm_item_id, unparsed from item_scores) using (arm_item_id)
group by run, dataset, arm
order by run, dataset, arm
