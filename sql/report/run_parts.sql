-- One row per run, dataset and arm, before anything is left out: how many items it has, and whether other runs
-- can be ranked against it there. They can if they share items, unless golds differ as often as they match,
-- which is how unrelated sets with the same ids look. Failing that, the largest group of runs with the very
-- same items and conditions can.
create or replace table run_parts as
with item_sets as (
    select
        run, dataset, arm,
        count(*) as items,
        bit_xor(hash(concat_ws(' ', item, question_key, coalesce(gold_key, gold_letter)))) as item_set
    from item_identities
    group by run, dataset, arm
),

condition_sets as (
    select
        run, dataset, arm,
        bit_xor(distinct hash(concat_ws(' ', variant, seed))) as condition_set
    from usable_rows
    group by run, dataset, arm
),

common_ground as (
    select dataset, arm
    from shared_items
    group by dataset, arm
    having count(*) filter (exclusion is null) > count(*) filter (exclusion = 'gold')
),

grouped as (
    select
        run, dataset, arm, items,
        count(condition_set) over (partition by dataset, arm) as holders,
        count(condition_set) over twins as alike,
        min(run) over twins as first_alike
    from item_sets
    left join condition_sets using (run, dataset, arm)
    window twins as (partition by dataset, arm, item_set, condition_set)
)

select
    run, dataset, arm, items, holders,
    alike > 0 and holders > 1 and (
        common_ground.arm is not null
        or alike > 1 and rank() over (partition by dataset, arm order by alike desc, first_alike) = 1
    ) as comparable
from grouped
left join common_ground using (dataset, arm)
order by dataset, list_position(['prompt', 'order', 'seed'], arm) nulls last, arm, run
