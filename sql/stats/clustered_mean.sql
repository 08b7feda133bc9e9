-- The mean of `observations(key, stratum, unit, weight, value)` for each key, with its variance. No stratum is null.
-- Strata count equally unless `by_weight`, and observations within one by their weight. Observations in one unit may
-- be correlated: the variance is the clustered one of Miller (arXiv 2411.00640), with each unit's residual
-- scaled for its share of the stratum (CR2, Bell and McCaffrey 2002). `units` is Kish's effective count, `step` a
-- typical unit's share, `skew` the mean's third moment, and `strata` lists each stratum's own figures, in no order.
create macro clustered_mean(observations, by_weight := false) as table
with unit_sums as materialized (
    select key, stratum, unit, exact_sum(weight) as weight, exact_sum(weight * value) as total
    from query_table(observations)
    where value is not null
    group by key, stratum, unit
),

stratum_means as materialized (
    select
        key,
        stratum,
        exact_sum(weight) as stratum_weight,
        if(by_weight, stratum_weight, 1) as counts_for,
        count(*) as stratum_units,
        exact_sum(total) / stratum_weight as stratum_mean
    from unit_sums
    group by key, stratum
),

means as materialized (
    select key, exact_sum(counts_for) as all_count_for, exact_sum(counts_for * stratum_mean) / all_count_for as mean
    from stratum_means
    group by key
),

-- A stratum's only unit has no residual of its own, so it is measured from the overall mean.
terms as materialized (
    select
        key, stratum, unit, stratum_mean,
        counts_for / all_count_for as stratum_share,
        weight / stratum_weight as share,
        if(
            stratum_units = 1,
            stratum_mean - mean,
            (total - weight * stratum_mean) / stratum_weight / sqrt(1 - weight / stratum_weight)
        ) as residual
    from unit_sums
    join (from stratum_means join means using (key)) using (key, stratum)
),

moments as (
    select
        key,
        exact_sum(residual * residual) as variance,
        1 / exact_sum(share * share) as units,
        typical_share(share) as step,
        exact_sum(pow(residual, 3)) as skew
    from (
        select key, exact_sum(share * stratum_share) as share, exact_sum(residual * stratum_share) as residual
        from terms
        group by key, unit
    )
    group by key
),

listed as (
    select key, list({'mean': stratum_mean, 'variance': variance, 'units': units, 'share': stratum_share}) as strata
    from (
        select
            key, stratum_mean, stratum_share,
            exact_sum(residual * residual) as variance,
            1 / exact_sum(share * share) as units
        from terms
        group by key, stratum, stratum_mean, stratum_share
    )
    group by key
)

select key, mean, variance, units, step, skew, strata
from moments
join means using (key)
join listed using (key)
