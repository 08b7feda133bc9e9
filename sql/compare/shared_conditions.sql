-- One row per dataset, arm, variant and seed that one of the chosen runs has rows for, and whether all do.
-- `runs` is how many must: every chosen run, or under `every_run = false` those that have the arm.
create or replace table shared_conditions as
with held as (
    select distinct run, dataset, arm, variant, seed
    from staged_rows
    semi join chosen_runs using (run)
),

arms as (
    select
        dataset,
        arm,
        if(getvariable('every_run'), (select count(*) from chosen_runs), count(distinct run)) as runs
    from held
    group by dataset, arm
)

select dataset, arm, variant, seed, runs, count(*) = runs as shared
from held
join arms using (dataset, arm)
group by dataset, arm, variant, seed, runs
