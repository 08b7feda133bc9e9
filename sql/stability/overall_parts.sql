-- One row per run, dataset and arm: whether it counts towards the run's overall figures. SCORE's three arms
-- do. Others make the task harder or different, so they count only for a dataset with none of the three.
create or replace view overall_parts as
with arms as (
    select distinct arm_id, run, dataset, arm, list_position(['prompt', 'order', 'seed'], arm) as place
    from conditions
)

select
    arm_id, run, dataset, arm, place,
    place is not null or count(place) over (partition by run, dataset) = 0 as counted
from arms
