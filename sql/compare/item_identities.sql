-- One row per run, dataset, arm and item that was answered or that an archive lists: what tells it from
-- another item with the same id. `gold_key` stands for the gold option's text or the gold answer, and is
-- null for multiple choice without options, where only `gold_letter` is known.
create or replace table item_identities as
with described as (
    -- An archive describes an item once, for all its arms.
    select run, dataset, null as arm, item, kind, question, gold, options[ascii(gold) - 64] as gold_option
    from staged_items

    union all

    select run, dataset, arm, item, min(kind), min(question), min(gold),
        min(case when options is not null then options[ascii(gold) - 64] end)
    from usable_rows
    where gold is not null or logged_correct is not null
    group by run, dataset, arm, item
),

keyed as materialized (
    select
        run, dataset, arm, item,
        text_key(question) as question_key,
        coalesce(
            text_key(if(kind = 'mcq', gold_option, coalesce(math_golds.answer, described.gold))),
            if(kind = 'mcq' or described.gold is null, null, 'unanswerable')
        ) as gold_key,
        if(kind = 'mcq', described.gold, null) as gold_letter
    from described
    left join math_golds on math_golds.gold = if(kind = 'math', described.gold, null)
),

declared_arms as (
    select distinct run, dataset, arm from staged_conditions
)

select run, dataset, declared_arms.arm, item, question_key, gold_key, gold_letter
from keyed
join declared_arms using (run, dataset)
where keyed.arm is null

union all

select run, dataset, arm, item, question_key, gold_key, gold_letter
from keyed
anti join staged_items using (run, dataset, item)
