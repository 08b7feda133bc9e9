-- One row per run that takes its golds from --gold, with how well the ids match.
with ids as (
    select
        run,
        item,
        min(row_id) as place,
        count(*) as rows,
        bool_or(gold_row is null) as is_unmatched,
        count(distinct dataset) > 1 and not bool_or(by_dataset) as is_shared,
        bool_or(gold_row is not null and gold is null) as is_reordered,
        count(*) filter (has_other_question and question in (select question from staged_golds)) as misplaced
    from joined_golds
    group by run, item
),

unanswered as (
    select runs.run, list(staged_golds.item order by staged_golds.rowid) as items
    from (select distinct run from ids) as runs
    cross join staged_golds
    anti join ids on ids.run = runs.run and ids.item = staged_golds.item
    group by runs.run
)

select
    run,
    sum(rows) as rows,
    sum(misplaced) as misplaced,
    list(item order by place) as ids,
    coalesce(list(item order by place) filter (is_unmatched), []) as unmatched,
    coalesce((select items from unanswered where unanswered.run = ids.run), []) as unanswered,
    min(item) filter (is_shared) as shared_id,
    min(item) filter (is_reordered) as reordered_id
from ids
group by run
order by run
