-- As clustered_mean, for values from 0 to 1, with a 95% interval: Wilson's, at the effective sample size
-- (Korn and Graubard 1998). A quarter of a unit's worth of coin-flip variance is added to the estimate,
-- so that few items, or equal values, never give an interval of no width. A small stratum can look surer than
-- it is, as when its eight items are all right, so each end also reaches as far as any one stratum could take it.
create macro rate_interval(observations, by_weight := false) as table
with means as materialized (
    select *, t_critical(units - 1) as critical from clustered_mean(observations, by_weight := by_weight)
),

-- The whole, and then its strata. `pull` is one over the effective sample size.
parts as materialized (
    select
        key, critical, is_whole, part.mean as rate, part.share,
        (part.variance + 0.25 / part.units / part.units) / (rate * (1 - rate) + 0.25 / part.units) as pull
    from (
        select key, critical, true as is_whole, {'mean': mean, 'variance': variance, 'units': units, 'share': 1} as part
        from means
        union all
        select key, critical, false, unnest(strata) from means where len(strata) > 1
    )
),

pooled as (
    select key, is_whole, exact_sum(share * share * pull * rate * (1 - rate)) as squares
    from parts
    group by key, is_whole
),

reaches as (
    select
        key,
        max(score_reach(critical, squares, share * pull * (2 * rate - 1), pull)) as down,
        max(score_reach(critical, squares, share * pull * (1 - 2 * rate), pull)) as up
    from parts
    join pooled using (key, is_whole)
    group by key
)

select key, mean, variance, greatest(0, mean - down) as low, least(1, mean + up) as high
from means
join reaches using (key)
