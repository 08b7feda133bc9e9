-- Under the lm-eval profile, one row per complete, reordered item and seed: its trial in the original order. Where
-- no order is stored, that is the order most like the item's others, since each is one swap away from it.
-- `guessed` marks a tie that matters, as between the two orders of two options.
create or replace table original_trials as
with short_items as (
    select arm_item_id, run, dataset, item
    from arm_items
    where complete and (absent_slots > 0 or reordered) and getvariable('profile') = 'lm-eval'
),

shown as (
    select row_id, run, dataset, item, options, option_order
    from generations
    semi join short_items using (run, dataset, item)
),

placements as (
    select row_id, count(*) over (partition by run, dataset, item, slot, text) as rows_agreeing
    from (
        select row_id, run, dataset, item, unnest(options) as text, generate_subscripts(options, 1) as slot
        from shown
        where option_order is null
    )
),

likeness as (
    select row_id, sum(rows_agreeing) as agreement
    from placements
    group by row_id
)

select
    arm_item_id, seed, row_id, correct, conflict,
    option_order is null and count(distinct correct) over (partition by arm_item_id, seed, agreement) > 1 as guessed
from trials
semi join short_items using (arm_item_id)
join shown using (row_id)
left join likeness using (row_id)
qualify row_number() over (
    partition by arm_item_id, seed
    order by option_order = list_sort(option_order) desc nulls last, agreement desc, expected desc, condition_id
) = 1
