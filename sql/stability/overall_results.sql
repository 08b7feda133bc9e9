-- One row per run. Each dataset weighs the same, and each counted arm the same within its dataset.
-- A figure is null if it is null for any part. An item is one unit across the arms that ask it.
create or replace table overall_results as
with measured as (
    select
        run, dataset, arm_id, stratum, unit,
        unnest(['accuracy', 'cr']) as figure,
        unnest([accuracy, cr]) as value,
        unnest([1, cr_weight]) as weight
    from result_items
    semi join (from overall_parts where counted) using (arm_id)
),

known as materialized (
    select * exclude (stratum), if(figure = 'accuracy', coalesce('in ' || stratum, ''), '') as stratum
    from measured
    where value is not null
),

strata as materialized (
    select
        run, arm_id, figure, stratum,
        sum(weight) * count(*) over (partition by arm_id, figure) as total
    from known
    group by run, arm_id, figure, stratum
),

overall_values as (
    select
        figure || ' ' || run as key,
        dataset as stratum,
        dataset || chr(31) || unit as unit,  -- ids restart in each dataset
        weight / total as weight,
        value
    from known
    join strata using (run, arm_id, figure, stratum)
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
    select figure || ' ' || run as key, run, figure
    from strata
    join listed using (run)
    group by run, figure, counted_arms
    having count(distinct arm_id) = counted_arms
),

figures as (
    select run, figure, round(mean, 12) as mean, round(low, 12) as low, round(high, 12) as high
    from rate_interval(overall_values)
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
