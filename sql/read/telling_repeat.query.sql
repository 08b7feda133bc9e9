-- At most one row: the repeat of a key that is least like another sample of one question.
-- $1 lists the sources to leave alone.
with pairs as (
    select
        repeats.*,
        coalesce(later.question <> earlier.question, false) as has_other_question,
        -- One question may have its gold under another letter, if the options were shuffled.
        coalesce(later.options[ascii(later.gold) - 64], later.gold)
            is distinct from coalesce(earlier.options[ascii(earlier.gold) - 64], earlier.gold)
            and not coalesce(later.question = earlier.question, false) as has_other_gold,
        later.gold
    from repeated_rows as repeats
    join staged_rows as later on later.rowid = repeats.row_id
    join staged_rows as earlier on earlier.rowid = repeats.first_row_id
    where not list_contains($1::integer[], repeats.source_id)
)

select
    *,
    count(distinct item) over () > 1
        and bool_and(coalesce(gold in (item, option_letter(item)), false)) over () as ids_are_golds,
    count(*) over (partition by first_row_id) > count(distinct item) over (partition by run) as has_few_ids
from pairs
order by has_other_gold desc, has_other_question desc, has_few_ids desc, row_id
limit 1
