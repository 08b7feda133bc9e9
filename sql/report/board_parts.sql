-- One row per run, dataset and arm. It stands in for overall_parts, and never counts what is in uncommon_arms:
-- what some run of the same leaderboard lacks.
create or replace view board_parts as
with arms as (
    select distinct
        arm_id, run, dataset, arm,
        list_position(['prompt', 'order', 'seed'], arm) as place,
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
