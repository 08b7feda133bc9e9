-- One row per generation, without its texts: what `steady show` and `steady view` filter.
-- `unstable`: the item lowers its arm's CR, or is right in some conditions only.
-- `changed`: another run answered the same question otherwise, in the same condition.
create or replace table listed_rows as
with unstable as (
    select run, dataset, arm, item, cr < 1 or accuracy > 0 and accuracy < 1 as unstable from item_scores
),

outcomes as (
    select
        * replace (if(parser_graded and status = 'unparsed', 'wrong', status) as status),
        -- Right answers are one answer, however they are spelled. A gold's letter is all that some rows give.
        hash(correct, if(correct, null, choice)) as outcome,
        hash(dataset, arm, item, variant, seed, gold_choice) as asked
    from graded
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
            try_cast(variant as double), variant, seed, run, row_id
    ) as place
from outcomes
left join unstable using (run, dataset, arm, item)
