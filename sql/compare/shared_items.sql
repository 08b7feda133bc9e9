-- One row per dataset, arm and item of the chosen runs, in arms with a shared condition.
-- `exclusion` says why the runs cannot be compared on it, and is null where they can.
-- A question that a source does not give is no mismatch.
create or replace table shared_items as
with arms as (
    select distinct dataset, arm, runs from shared_conditions where shared
),

answered as (
    select dataset, arm, item, min(holders) as holders
    from (
        select dataset, arm, item, count(*) as holders
        from sharing_rows
        semi join (from shared_conditions where shared) using (dataset, arm, variant, seed)
        group by dataset, arm, item, variant, seed
    )
    group by dataset, arm, item
),

identities as (
    select
        dataset, arm, item,
        count(*) as listed,
        min(question_key) <> max(question_key) as other_question,
        min(gold_key) <> max(gold_key)
            or count(gold_letter) not in (0, count(*))
            or count(gold_key) < count(*) and min(gold_letter) <> max(gold_letter) as other_gold
    from item_identities
    semi join chosen_runs using (run)
    anti join kept_whole using (run, dataset, arm)
    group by dataset, arm, item
)

select
    dataset, arm, item,
    case
        when listed < runs then 'absent'
        when other_question then 'question'
        when other_gold then 'gold'
        when coalesce(holders, 0) < runs then 'incomplete'
    end as exclusion
from identities
join arms using (dataset, arm)
left join answered using (dataset, arm, item)
