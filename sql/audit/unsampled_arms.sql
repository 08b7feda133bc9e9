-- One row per run, dataset and arm that varies nothing but the seed, and whose seeds all gave the same responses.
create or replace view unsampled_arms as
with seed_only_arms as (
    select run, dataset, arm
    from conditions
    group by run, dataset, arm
    having count(distinct variant) = 1
)

select run, dataset, arm
from identical_seeds
semi join seed_only_arms using (run, dataset, arm)
where every_seed
