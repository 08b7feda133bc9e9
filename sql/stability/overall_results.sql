-- One row per run. Each dataset weighs the same, and each counted arm the same within its dataset.
-- A figure is null if it is null for any part. An item is one unit across the arms that ask it.
create or replace table overall_results as
with known as materialized (
    select arm_id, unit, 'accuracy'::enum('accuracy', 'cr') as figure, stratum, 1 as weight, accuracy as value
    from result_items
    where accuracy is not null

    union all

    select arm_id, unit, 'cr'::enum('accuracy', 'cr'), 0, cr_weight, cr
    from result_items
    where cr is not null
),

strata as materialized (
    select
        run, dataset, arm_id, figure, stratum,
        dense_rank() over (order by run, figure) as key,
        weight * count(*) over (partition by arm_id, figure)
            * count(distinct arm_id) over (partition by run, dataset, figure) as total
    from (select arm_id, figure, stratum, sum(weight) as weight from known group by all)
    join overall_parts using (arm_id)
    where counted
),

overall_values as (
    select key, hash(dataset, stratum) as stratum, unit, weight / total as weight, value
    from known
    join strata using (arm_id, figure, stratum)
),

listed as materialized (
    select
        run,
        count(*) filter (counted) as counted_arms,
        list({'dataset': dataset, 'arm': arm} order by dataset, place, arm) filter (counted) as parts,
        coalesce(list({'dataset': dataset, 'arm': arm} order by dataset, arm) filter (not counted), []) as left_out
    from overall_parts
    group by run
),

whole as (
    select key, run, figure
    from strata
    join listed using (run)
    group by key, run, figure, counted_arms
    having count(distinct arm_id) = counted_arms
),

figures as (
    select run, figure, round(mean, 12) as mean, round(low, 12) as low, round(high, 12) as high
    from rate_interval(overall_values, by_weight := true)
    join whole using (key)
)

select
    run,
    max(mean) filter (figure = 'accuracy') as accuracy,
    max(low) filter (figure = 'accuracy') as accuracy_low,
    max(high) filter (figure = 'accuracy') as accuracy_high,
    max(mean) filter (figure = 'cr') as cr,
    max(low) filter (figure = 'cr') as cr_low,
    max(high) filter (figure = 'cr') as cr_high,
    parts,
    left_out
from listed
left join figures using (run)
group by run, parts, left_out
order by run
