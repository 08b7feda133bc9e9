-- One row per item of an arm, placed in its result. Accuracy gives each stratum the same weight:
-- there is one stratum, or one for each category under a macro average.
create or replace table result_items as
with placed as not materialized (
    select
        item_scores.*,
        if(by_category, category, null) as slice,
        coalesce(average, if(getvariable('profile') = 'lm-eval' and dataset = 'mmlu_pro', 'macro', 'micro'))
            as averaging,
        if(averaging = 'macro', hash(category), 0) as stratum
    from item_scores
    cross join settings
),

strata as (
    select
        arm_id, slice, stratum,
        dense_rank() over (order by arm_id, slice)::integer as result_id,
        1 / count(accuracy) / count(nullif(count(accuracy), 0)) over (partition by arm_id, slice) as weight
    from placed
    group by arm_id, slice, stratum
)

select
    placed.*,
    result_id,
    -- What intervals take as independent: a cluster, or else the item. Ids restart in each dataset.
    hash(dataset, cluster is null, coalesce(cluster, item)) as unit,
    if(accuracy is null, null, weight) as weight
from placed
join strata on placed.arm_id = strata.arm_id and placed.stratum = strata.stratum and placed.slice is not distinct from strata.slice
