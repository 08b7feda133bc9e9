-- As clustered_mean, for paired differences from -1 to 1, with a 95% interval, the p-value of "no difference",
-- and the smallest true difference that would be found 80% of the time. The estimate is never moved, but the
-- paired t interval is widened for what a sample can miss:
-- - Two more differing units, one each way, are added to the variance, as Bonett and Price (2012) do for paired
--   proportions. Here they are of the size of those seen to differ (counting one more of size 1), and they count
--   only by the share of units that have the commonest difference.
-- - The variance is at least that of two observations which differ wholly, however alike the others are.
-- - The variance grows towards the side to which the differences are skewed, as in Wilson's interval.
-- - Near a total collapse it grows towards zero, since spared items are then the rare ones.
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

floors as (
    select key, 2 * pow(typical_share(weight / stratum_weight / n_strata), 2) as least_variance
    from query_table(observations)
    join (
        select key, stratum, exact_sum(weight) as stratum_weight, count(*) over (partition by key) as n_strata
        from query_table(observations)
        where value is not null
        group by key, stratum
    ) using (key, stratum)
    where value is not null
    group by key
),

errors as materialized (
    select
        key, mean,
        greatest(1, units - 1) as freedom,
        t_critical(units - 1) as critical,
        greatest(variance + squares * step * step, least_variance) as widened,
        skew / widened as lean,
        mean * mean * step as pull
    from clustered_mean(observations)
    join additions using (key)
    join floors using (key)
),

reaches as (
    select
        *,
        greatest(
            score_reach(critical, widened, greatest(0, -lean), 0), score_reach(critical, widened, mean * pull, pull)
        ) as down,
        greatest(
            score_reach(critical, widened, greatest(0, lean), 0), score_reach(critical, widened, -mean * pull, pull)
        ) as up,
        mean / sqrt(widened + greatest(0, -lean * mean)) as t
    from errors
)

select
    key,
    mean,
    greatest(-1, mean - down) as low,
    least(1, mean + up) as high,
    least(1, (critical + 0.841621) * sqrt(widened)) as detectable,
    t_tail(t, freedom) as p
from reaches
