-- As clustered_mean, for paired differences from -1 to 1, with a 95% interval and the smallest true
-- difference that would be found 80% of the time. Two more differing units, one each way, are added to the
-- variance, as Bonett and Price (2012) do for paired proportions, so that runs which seldom or never differ
-- still get an interval of some width. Unlike theirs, the added units are of the size of those seen to
-- differ (counting one more of size 1), they count only by the share of units that have the commonest
-- difference, and the estimate is not moved.
create macro difference_interval(observations) as table
with unit_differences as (
    select key, round(exact_sum(weight * value) / exact_sum(weight), 9) + 0 as difference
    from query_table(observations)
    where value is not null
    group by key, stratum, unit
),

tallies as (
    select key, difference, count(*) as alike
    from unit_differences
    group by key, difference
),

additions as (
    select
        key,
        2 * max(alike) / sum(alike)
            * (1 + exact_sum(alike * difference * difference)) / (1 + sum(if(difference = 0, 0, alike))) as squares
    from tallies
    group by key
),

errors as (
    select key, mean, t_critical(units - 1) as critical, sqrt(variance + squares / units / units) as error
    from clustered_mean(observations)
    join additions using (key)
)

select
    key,
    mean,
    greatest(-1, mean - critical * error) as low,
    least(1, mean + critical * error) as high,
    least(1, (critical + 0.841621) * error) as detectable
from errors
