-- One row per dataset, arm and item of run $1. It needs no response to be parsed.
select dataset, arm, item, category, cluster, generations, missing, counted
from arm_items
join overall_parts using (run, dataset, arm)
where run = $1
order by dataset, place, arm, item
