-- One row per key of `observations(key, stratum, unit, weight, a_value, value)`, where `value` is B's
-- minus A's, and each row is an item: both runs' means, and their difference with its interval. Strata count equally.
create macro paired_gaps(observations) as table
with strata as (
    select key, count(*) as items, exact_sum(weight * a_value) / exact_sum(weight) as a
    from query_table(observations)
    group by key, stratum
),

baselines as (
    select key, sum(items)::bigint as items, exact_mean(a) as a from strata group by key
)

select
    key, items,
    round(a, 12) as a,
    round(a + mean, 12) + 0 as b,
    round(mean, 12) + 0 as difference,
    round(low, 12) as low,
    round(high, 12) as high,
    round(detectable, 12) as detectable,
    low > 0 or high < 0 as is_real,
    round(p, 12) as p
from difference_interval(observations)
join baselines using (key)
