-- One row per run, dataset, arm and item that was answered or that an archive lists: what tells it from
-- another item with the same id. `gold_key` stands for the gold option's text or the gold answer, and is
-- null for multiple choice without options, where only `gold_letter` is known.
create or replace table item_identities as
with declared_arms as (
    select distinct run, dataset, arm from staged_conditions
),

described as (
    select run, dataset, arm, item, kind, question, gold, options[ascii(gold) - 64] as gold_option
    from staged_items
    join declared_arms using (run, dataset)

    union all

    select run, dataset, arm, item, min(kind), min(question), min(gold), min(options[ascii(gold) - 64])
    from staged_rows
    where gold is not null
    group by run, dataset, arm, item
)

select
    run, dataset, arm, item,
    text_key(min(question)) as question_key,
    text_key(min(if(kind = 'mcq', gold_option, coalesce(math_golds.answer, described.gold)))) as gold_key,
    min(described.gold) filter (kind = 'mcq') as gold_letter
from described
left join math_golds on kind = 'math' and described.gold = math_golds.gold
group by run, dataset, arm, item
