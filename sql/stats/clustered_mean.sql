-- The mean of `observations(key, stratum, unit, weight, value)` for each key, with its variance. No stratum is null.
-- Strata count equally, and observations within one by their weight. Observations in one unit may be
-- correlated: the variance is the clustered one of Miller (arXiv 2411.00640), with each unit's residual
-- scaled for its share of the stratum (CR2, Bell and McCaffrey 2002). `units` is Kish's effective count.
create macro clustered_mean(observations) as table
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
        count(*) as stratum_units,
        exact_sum(total) / stratum_weight as stratum_mean
    from unit_sums
    group by key, stratum
),

means as materialized (
    select key, count(*) as strata, exact_mean(stratum_mean) as mean
    from stratum_means
    group by key
),

-- A stratum's only unit has no residual of its own, so it is measured from the overall mean.
residuals as (
    select
        key,
        exact_sum(weight / stratum_weight / strata) as share,
        exact_sum(if(
            stratum_units = 1,
            stratum_mean - mean,
            (total - weight * stratum_mean) / stratum_weight / sqrt(1 - weight / stratum_weight)
        ) / strata) as residual
    from unit_sums
    join (from stratum_means join means using (key)) using (key, stratum)
    group by key, unit
)

select key, mean, variance, units
from (select key, exact_sum(residual * residual) as variance, 1 / exact_sum(share * share) as units from residuals group by key)
join means using (key)
