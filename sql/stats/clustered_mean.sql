-- The mean of `observations(key, stratum, unit, weight, value)` for each key, with its variance.
-- Strata count equally, and observations within one by their weight. Observations in one unit may be
-- correlated: the variance is the clustered one of Miller (arXiv 2411.00640), with each unit's residual
-- scaled for its share of the stratum (CR2, Bell and McCaffrey 2002). `units` is Kish's effective count.
create macro clustered_mean(observations) as table
with unit_sums as materialized (
    select key, stratum, unit, sum(weight) as weight, fsum(weight * value) as total
    from query_table(observations)
    where value is not null
    group by key, stratum, unit
),

stratum_means as materialized (
    select
        key,
        stratum,
        sum(weight) as stratum_weight,
        count(*) as stratum_units,
        fsum(total) / sum(weight) as stratum_mean,
        count(*) over (partition by key) as strata,
        avg(fsum(total) / sum(weight)) over (partition by key) as mean
    from unit_sums
    group by key, stratum
),

-- A stratum's only unit has no residual of its own, so it is measured from the overall mean.
residuals as (
    select
        unit_sums.key,
        any_value(mean) as mean,
        sum(weight / stratum_weight / strata) as share,
        sum(if(
            stratum_units = 1,
            stratum_mean - mean,
            (total - weight * stratum_mean) / stratum_weight / sqrt(1 - weight / stratum_weight)
        ) / strata) as residual
    from unit_sums
    join stratum_means
        on unit_sums.key = stratum_means.key and unit_sums.stratum is not distinct from stratum_means.stratum
    group by unit_sums.key, unit
)

select key, any_value(mean) as mean, fsum(residual * residual) as variance, 1 / fsum(share * share) as units
from residuals
group by key
