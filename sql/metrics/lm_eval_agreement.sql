-- item_agreement as lm-eval 0.4.13 computes it for multiple choice, faults included: equal strings agree,
-- whatever they say; only half of a swap is undone; short items are asked again for the slots they lack;
-- pairs are pooled over items. Other kinds keep the usual definition.
create or replace view lm_eval_agreement as
with original_golds as (
    select run, dataset, item, min(chr(65 + option_order[ascii(gold) - 64]::integer)) as original_gold
    from generations
    where kind = 'mcq'
    group by run, dataset, item
),

reordering_arms as (
    select arm_id, bool_or(reordered) as reordering from arm_items group by arm_id
),

answers as (
    select
        arm_item_id,
        coalesce(parsed.answer, '') as text,
        case
            when not reordering then null
            when regexp_full_match(variant, '[A-Z]') then variant
            else chr(64 + min_options)
        end as slot,
        coalesce(original_gold, inferred.gold) as original_gold
    from cells
    join (select condition_id, variant, min_options from conditions) using (condition_id)
    join arm_items using (arm_item_id)
    join reordering_arms using (arm_id)
    join original_golds using (run, dataset, item)
    left join parsed using (row_id, kind)
    left join (
        select arm_item_id, min(gold) as gold from original_trials join graded using (row_id) group by arm_item_id
    ) as inferred using (arm_item_id)
    where kind = 'mcq'
),

tallies as (
    select arm_item_id, count(*) as answers
    from (select arm_item_id, if(text = slot, original_gold, text) as text from answers)
    group by arm_item_id, text
),

pooled as (
    select
        arm_item_id,
        sum(answers) * (sum(answers) - 1) / 2 as pairs,
        sum(answers * (answers - 1) / 2) as agreeing
    from tallies
    group by arm_item_id
)

select
    arm_item_id,
    coalesce(pooled.pairs, usual.pairs) as pairs,
    coalesce(pooled.agreeing, usual.agreeing) as agreeing,
    parsed_pairs,
    parsed_agreeing,
    coalesce(pooled.pairs, usual.weight) as weight
from pooled
full join item_agreement as usual using (arm_item_id)
