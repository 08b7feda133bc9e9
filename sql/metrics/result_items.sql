-- One row per item of an arm, placed in its result. Accuracy gives each stratum the same weight:
-- there is one stratum, or one for each category under a macro average.
create or replace table result_items as
with placed as (
    select
        item_scores.*,
        if(by_category, category, null) as slice,
        coalesce(average, if(getvariable('profile') = 'lm-eval' and dataset = 'mmlu_pro', 'macro', 'micro'))
            as averaging
    from item_scores
    cross join settings
),

stratified as (
    select
        *,
        {'arm_id': arm_id, 'slice': slice} as result,
        if(averaging = 'macro', category, null) as stratum,
        if(cluster is null, 'item ' || item, 'cluster ' || cluster) as unit
    from placed
),

strata as (
    select result, stratum, 1 / count(*) / count(*) over (partition by result) as weight
    from stratified
    where accuracy is not null
    group by result, stratum
),

numbered as (
    select result, row_number() over ()::integer as result_id
    from (select distinct result from stratified)
)

select stratified.* exclude (result), result_id, if(accuracy is null, null, weight) as weight
from stratified
join numbered using (result)
left join strata on strata.result = stratified.result and strata.stratum is not distinct from stratified.stratum
