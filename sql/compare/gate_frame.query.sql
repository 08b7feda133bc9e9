-- One row per dataset, arm and item that run $1 has answered, with the rows that it takes to ask that item.
select dataset, arm, item, category, cluster, generations + missing as rows, counted
from arm_items
join overall_parts using (run, dataset, arm)
where run = $1 and generations > 0
order by dataset, place, arm, item
