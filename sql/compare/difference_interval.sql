-- As clustered_mean, for paired differences from -1 to 1, with a 95% interval and the smallest true
-- difference that would be found 80% of the time. Two more differing units, one each way, are added to the
-- variance, as Bonett and Price (2012) do for paired proportions, so that runs which seldom or never differ
-- still get an interval of some width. Unlike theirs, the added units are of the size of those seen to
-- differ (counting one more of size 1), and the estimate is not moved.
create macro difference_interval(observations) as table
with unit_differences as (
    select key, fsum(weight * value) / sum(weight) as difference
    from query_table(observations)
    where value is not null
    group by key, stratum, unit
),

steps as (
    select key, (1 + fsum(difference * difference)) / (1 + count(*) filter (abs(difference) > 1e-9)) as step
    from unit_differences
    group by key
),

errors as (
    select key, mean, t_critical(units - 1) as critical, sqrt(variance + 2 * step / units / units) as error
    from clustered_mean(observations)
    join steps using (key)
)

select
    key,
    mean,
    greatest(-1, mean - critical * error) as low,
    least(1, mean + critical * error) as high,
    least(1, (critical + 0.841621) * error) as detectable
from errors
