-- One row per run, dataset, arm and item that has been answered, or that an archive expects to be.
-- No parser bears on it.
create or replace table arm_items as
with arms as (
    select arm_id, run, dataset, arm, bool_or(declared) as declared, list(min_options) as minimums
    from conditions
    group by arm_id, run, dataset, arm
),

answered as materialized (
    select
        arm_id,
        item,
        min(kind) as kind,
        min(category) as category,
        min(cluster) as cluster,
        max(n_options) as n_options,
        min(options_key) as options_key,
        count(*) as generations,
        countif(min_options <= coalesce(n_options, 26) or arm = 'wording')::bigint as present,
        coalesce(countif(truncated), 0)::bigint as truncated,
        count(truncated) as with_finish_reason,
        countif(finish_reason = 'prompt_too_long')::bigint as too_long,
        coalesce(min(order_key) <> max(order_key), false) as reordered,
        -- Answers can be compared only if every row asked the same thing.
        min(question_key) = max(question_key) as comparable
    from (select *, hash(kind, gold_choice, options_key) as question_key from questions)
    left join conditions using (run, dataset, arm, variant, seed)
    group by arm_id, item
),

unanswered as (
    select arm_id, item, kind, category, cluster, len(options) as n_options
    from staged_items
    join arms using (run, dataset)
    anti join answered using (arm_id, item)
    where declared and staged_items.rowid not in (select row_id from out_of_scope where staged = 'staged_items')
),

-- An item has a slot for each of its options or, in an archive's wording arm, for each of its wordings.
worded as (
    select arm_id, item, 1 + coalesce(len(wordings), 0) as wordings
    from staged_items
    join arms using (run, dataset)
    where declared and arm = 'wording'
),

counted as (
    select *, len(list_filter(minimums, lambda minimum: minimum <= slots)) as expected
    from (
        select *, coalesce(wordings, n_options, 26) as slots
        from (from answered union all by name from unanswered)
        left join worded using (arm_id, item)
    )
    join arms using (arm_id)
)

select
    row_number() over ()::integer as arm_item_id,
    arm_id, run, dataset, arm, item, kind, category, cluster, n_options, slots,
    coalesce(generations, 0) as generations,
    expected - coalesce(present, 0) as missing,
    generations is not null and present = expected as complete,
    len(minimums) - expected as absent_slots,
    truncated, with_finish_reason, too_long, reordered, comparable, options_key
from counted
