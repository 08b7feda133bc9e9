-- One row per run, dataset and arm: whether it counts towards the run's overall figures. SCORE's three arms
-- do. Others make the task harder or different, so they count only for a dataset with none of the three,
-- and beside a `clean` arm only that one does.
create or replace view overall_parts as
with arms as (
    select distinct arm_id, run, dataset, arm, list_position(['prompt', 'order', 'seed'], arm) as place
    from conditions
)

select
    arm_id, run, dataset, arm, place,
    case
        when count(place) over siblings > 0 then place is not null
        when bool_or(arm = 'clean') over siblings then arm = 'clean'
        else true
    end as counted
from arms
window siblings as (partition by run, dataset)
