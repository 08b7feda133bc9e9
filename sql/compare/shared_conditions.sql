-- One row per dataset, arm, variant and seed that one of the chosen runs has rows for or should have, and
-- whether all have. `runs` is how many must: every chosen run, or under `every_run = false` those with rows in the arm.
create or replace table shared_conditions as
with held as (
    select distinct run, dataset, arm, variant, seed
    from staged_rows
    semi join chosen_runs using (run)
),

widest_items as (
    select run, dataset, max(coalesce(len(options), 26)) as n_options
    from staged_items
    semi join chosen_runs using (run)
    group by run, dataset
),

known as (
    select run, dataset, arm, variant, seed from held
    union all
    select null, dataset, arm, variant, seed
    from staged_conditions
    join widest_items using (run, dataset)
    where min_options <= n_options
),

arms as (
    select
        dataset,
        arm,
        if(getvariable('every_run'), (select count(*) from chosen_runs), count(distinct run)) as runs
    from known
    group by dataset, arm
)

select dataset, arm, variant, seed, runs, runs > 0 and count(run) = runs as shared
from known
join arms using (dataset, arm)
group by dataset, arm, variant, seed, runs
