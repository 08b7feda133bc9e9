-- One row per run, dataset and arm: whether it counts towards the run's overall figures. SCORE's three arms
-- do, and the user's own wordings and system messages. Others make the task harder or different, so they count
-- only for a dataset with none of those five, and beside a `clean` arm only that one does. What is in
-- uncommon_arms is treated as absent.
create or replace view overall_parts as
with arms as (
    select distinct
        arm_id, run, dataset, arm,
        list_position(['prompt', 'order', 'seed', 'wording', 'system'], arm) as place,
        uncommon_arms.run is null as common
    from conditions
    left join uncommon_arms using (run, dataset, arm)
)

select
    arm_id, run, dataset, arm, place,
    common and case
        when count(place) over siblings > 0 then place is not null
        when bool_or(arm = 'clean') over siblings then arm = 'clean'
        else true
    end as counted
from arms
window siblings as (partition by run, dataset, common)
