-- One row per item of an arm that has two conditions or more, if the item has them all.
-- No answer agrees with nothing, so an item that is never right and sometimes unanswered is `switching`.
-- `changes` is the share of its pairs of answers that differ; two rows with no answer do not differ.
-- Where answers cannot be compared, whatever needs them is null and `changes` rests on the verdicts.
create or replace table item_stability as
with silences as (
    select arm_item_id, answers as silent, correct as silent_correct
    from choice_counts
    where choice is null
),

evidence as (
    select
        result_id, arm_item_id, item, category, result_items.weight,
        accuracy, cr, conditions, correct, unparsed, generations,
        pairs, agreeing, vote,
        coalesce(silent, 0) as silent,
        unparsed is not null and pairs is not null and coalesce(silent_correct, 0) = 0 as comparable
    from result_items
    left join item_agreement using (arm_item_id)
    left join item_votes using (arm_item_id)
    left join silences using (arm_item_id)
    where accuracy is not null and real_conditions + absent_slots > 1
)

select
    result_id, arm_item_id, item, category, weight, accuracy, cr,
    case
        when correct = conditions then 'always_right'
        when correct > 0 then 'flipping'
        when comparable then if(agreeing = pairs and silent = 0, 'same_wrong', 'switching')
    end as pattern,
    unparsed = generations and correct = 0 as never_answered,
    case
        when correct in (0, conditions) then accuracy
        when comparable then coalesce(vote, 0)
    end as vote,
    if(
        comparable,
        (pairs - agreeing - silent * (silent - 1) / 2) / nullif(pairs, 0),
        2 * correct * (conditions - correct) / nullif(conditions * (conditions - 1), 0)
    ) as changes
from evidence
