-- One row per dataset, arm, variant and seed that one of the chosen runs has rows for or should have, and
-- whether all have. `runs` is how many must: every chosen run, or without `every_run` those with rows in the arm.
create or replace table shared_conditions as
with held as (
    select distinct run, dataset, arm, variant, seed
    from sharing_rows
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
    anti join kept_whole using (run, dataset, arm)
    where (min_options <= n_options or arm = 'wording')
        and staged_conditions.rowid not in (select row_id from set_aside where staged = 'staged_conditions')
),

arms as (
    select
        dataset,
        arm,
        greatest((select count(*) from chosen_runs where every_run), count(distinct run)) as runs
    from known
    group by dataset, arm
)

select dataset, arm, variant, seed, runs, runs > 0 and count(run) = runs as shared
from known
join arms using (dataset, arm)
group by dataset, arm, variant, seed, runs
