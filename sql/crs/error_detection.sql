-- One row per run, dataset and method: the chance that an error has a higher signal than a right answer,
-- a tie counting half. That needs two of each, and members that differ by more than rounding.
create or replace view error_detection as
with ranked as (
    select
        *,
        rank() over (partition by run, dataset, method order by signal)
            + (count(*) over (partition by run, dataset, method, signal) - 1) / 2 as midrank
    from error_signals
),

totals as (
    select
        run, dataset, method, members,
        count(*) as items,
        count(*) filter (is_error) as errors,
        sum(midrank) filter (is_error) as rank_sum,
        method <> 'disagreement' and max(signal) < 1e-12 as identical
    from ranked
    group by run, dataset, method, members
)

select
    run, dataset, method, members, items, errors, identical,
    if(
        least(errors, items - errors) >= 2 and not identical,
        round((rank_sum - errors * (errors + 1) / 2) / (errors * (items - errors)), 12),
        null
    ) as auroc
from totals
order by run, dataset, method
