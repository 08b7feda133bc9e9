-- One row per run, dataset, arm, variant and set of seeds that gave the same response to every item.
-- `every_seed` says that no seed of the variant gave anything else.
create or replace view identical_seeds as
with seeded as (
    select run, dataset, arm, variant
    from conditions
    where arm <> 'dropout'  -- its passes score one fixed response
    group by run, dataset, arm, variant
    having count(*) > 1
),

signatures as (
    select run, dataset, arm, variant, seed, bit_xor(hash(item || chr(31) || hash(response))) as signature
    from generations
    semi join seeded using (run, dataset, arm, variant)
    semi join (from arm_items where complete) using (run, dataset, arm, item)
    where response is not null
    group by run, dataset, arm, variant, seed
)

select
    run, dataset, arm, variant,
    list(seed order by seed) as seeds,
    count(*) over (partition by run, dataset, arm, variant) = 1 as every_seed
from signatures
group by run, dataset, arm, variant, signature
qualify count(*) > 1
