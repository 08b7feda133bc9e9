-- One row per run, dataset and arm that is a classification: it has several items, all with the same options.
create or replace table label_arms as
select arm_id, run, dataset, arm
from arm_items
where generations > 0
group by arm_id, run, dataset, arm
having count(*) > 1
    and bool_and(kind = 'mcq' and comparable and options_key is not null)
    and min(options_key) = max(options_key)
