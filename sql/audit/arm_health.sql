-- One row per run, dataset and arm, with the counts that warnings rest on.
create or replace view arm_health as
select
    run, dataset, arm,
    count(*) as items,
    count(*) filter (complete) as complete_items,
    sum(generations) as generations,
    sum(missing) as missing,
    coalesce(sum(unparsed), 0) as unparsed,
    coalesce(sum(parser_graded), 0) as parser_graded,
    coalesce(sum(truncated), 0) as truncated,
    coalesce(sum(with_finish_reason), 0) as with_finish_reason,
    sum(too_long) as too_long,
    count(*) filter (not comparable) as incomparable,
    min(item) filter (not comparable) as incomparable_item
from arm_items
group by run, dataset, arm
order by run, dataset, arm
