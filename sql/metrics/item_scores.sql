-- One row per run, dataset, arm and item. `accuracy` is its mean over the conditions that count for it,
-- and null unless it has them all. `cr` is null unless it has two answers.
create or replace table item_scores as
with tallies as (
    select
        arm_item_id,
        nullif(countif(counted), 0)::bigint as conditions,
        countif(counted and correct)::bigint as correct,
        countif(expected)::bigint as real_conditions,
        countif(expected and correct)::bigint as real_correct,
        countif(unparsed)::bigint as unparsed
    from cells
    group by arm_item_id
),

-- Where a parser gave verdicts alone, nothing is known about the answers.
verdict_only_arms as (
    select arm_id, bool_or(parser_graded) and bool_and(unparsed) as verdict_only
    from trials
    group by arm_id
)

select
    arm_item_id, arm_id, run, dataset, arm, item, kind, category, cluster, n_options,
    generations,
    missing,
    absent_slots,
    if(verdict_only, null, unparsed) as unparsed,
    truncated,
    with_finish_reason,
    if(complete, tallies.conditions, null) as conditions,
    if(complete, tallies.correct, null) as correct,
    if(complete, real_conditions, null) as real_conditions,
    if(complete, real_correct, null) as real_correct,
    if(complete, tallies.correct / tallies.conditions, null) as accuracy,
    if(verdict_only, null, agreeing / nullif(pairs, 0)) as cr,
    parsed_agreeing / nullif(parsed_pairs, 0) as cr_parsed,
    weight as cr_weight
from arm_items
left join verdict_only_arms using (arm_id)
left join tallies using (arm_item_id)
left join agreement using (arm_item_id)
