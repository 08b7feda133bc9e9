-- One row per run, dataset, arm and item. `accuracy` is null unless the item has every condition, and
-- `cr` unless it has two answers.
create or replace table item_scores as
with correctness as (
    select
        arm_item_id,
        count(*) as conditions,
        count(*) filter (correct) as correct,
        count(*) filter (expected) as real_conditions,
        count(*) filter (expected and correct) as real_correct
    from cells
    group by arm_item_id
),

-- Where a parser gave verdicts alone, nothing is known about the answers.
verdict_only_arms as (
    select arm_id, sum(parser_graded) > 0 and sum(unparsed) = sum(generations) as verdict_only
    from arm_items
    group by arm_id
)

select
    arm_item_id, arm_id, run, dataset, arm, item, kind, category, cluster, n_options,
    generations,
    missing,
    if(verdict_only, null, unparsed) as unparsed,
    truncated,
    with_finish_reason,
    correctness.conditions,
    correctness.correct,
    real_conditions,
    real_correct,
    correctness.correct / correctness.conditions as accuracy,
    if(verdict_only, null, agreeing / nullif(pairs, 0)) as cr,
    parsed_agreeing / nullif(parsed_pairs, 0) as cr_parsed,
    weight as cr_weight
from arm_items
join verdict_only_arms using (arm_id)
left join correctness using (arm_item_id)
left join agreement using (arm_item_id)
