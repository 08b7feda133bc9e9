-- As clustered_mean, for values from 0 to 1, with a 95% interval: Wilson's, at the effective sample size
-- (Korn and Graubard 1998). A quarter of a unit's worth of coin-flip variance is added to the estimate,
-- so that few items, or equal values, never give an interval of no width.
create macro rate_interval(observations) as table
with sized as (
    select
        key,
        mean,
        variance,
        pow(t_critical(units - 1), 2)
            * (variance + 0.25 / units / units) / (mean * (1 - mean) + 0.25 / units) as pull
    from clustered_mean(observations)
),

wilson as (
    select
        *,
        (mean + pull / 2) / (1 + pull) as centre,
        sqrt(greatest(0, pull * mean * (1 - mean)) + pull * pull / 4) / (1 + pull) as reach
    from sized
)

select
    key,
    mean,
    variance,
    least(mean, greatest(0, centre - reach)) as low,
    greatest(mean, least(1, centre + reach)) as high
from wilson
