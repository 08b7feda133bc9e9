-- One row per generation, without its texts: what `steady show` and `steady view` filter.
-- `unstable`: the item lowers its arm's CR, or is right in some conditions only.
-- `changed`: another run answered the same question otherwise, in the same condition.
create or replace table listed_rows as
with items as (
    select
        run, dataset, arm, item,
        cr < 1 or accuracy > 0 and accuracy < 1 as unstable,
        unparsed is null as verdict_only
    from item_scores
),

-- As in shared_items, a run that gives no question or no options differs from no other in those.
identities as (
    select
        run, dataset, arm, item,
        bool_or(gold_key is null) over runs as by_letter,
        hash(coalesce(question_key, min(question_key) over runs), if(by_letter, gold_letter, gold_key)) as identity
    from item_identities
    window runs as (partition by dataset, arm, item)
),

spellings as (
    select one.dataset, one.item, one.choice, min(equal) as first_equal
    from math_answers as one
    join math_equals using (choice)
    semi join math_answers as other on other.problem = one.problem and other.choice = equal
    group by all
),

outcomes as (
    select
        graded.* replace (if(verdict_only and status = 'unparsed', 'wrong', status) as status),
        unstable,
        -- Right answers are one answer, however they are spelled, and so is equal mathematics.
        hash(correct, case
            when correct then null
            when by_letter and kind = 'mcq' then answer
            else text_key(least(choice, first_equal))
        end) as outcome,
        hash(dataset, arm, item, variant, seed, identity) as asked
    from graded
    left join items using (run, dataset, arm, item)
    left join identities using (run, dataset, arm, item)
    left join spellings using (dataset, item, choice)
)

select
    row_id, run, dataset, item, arm, variant, seed, kind, category, gold, answer, correct, status, rule, conflict,
    coalesce(truncated, false) as truncated,
    coalesce(unstable, false) as unstable,
    min(outcome) over (partition by asked) <> max(outcome) over (partition by asked) as changed,
    outcome,
    asked,
    row_number() over (
        order by
            dataset, try_cast(item as double), item, list_position(['prompt', 'order', 'seed'], arm), arm,
            arm = 'language' and variant <> dataset, try_cast(variant as double), variant, seed, run, row_id
    ) as place
from outcomes
