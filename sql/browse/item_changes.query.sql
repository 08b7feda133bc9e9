-- One row: how many items were lost, gained, changed or the same from run $a to run $b, and a page of them in
-- that order. An item is compared in the conditions that both runs have, where its gold is the same in both.
with items as materialized (
    select
        a.dataset, a.item,
        min(a.place) as place,
        arg_min(a.row_id, (a.outcome = b.outcome, a.place)) as a_row,
        arg_min(b.row_id, (a.outcome = b.outcome, a.place)) as b_row,
        count(*) as conditions,
        countif(a.correct)::bigint as a_correct,
        countif(b.correct)::bigint as b_correct,
        case
            when b_correct < a_correct then 'lost'
            when b_correct > a_correct then 'gained'
            when bool_or(a.outcome <> b.outcome) then 'changed'
            else 'same'
        end as change
    from listed_rows as a
    join listed_rows as b using (asked)
    where a.run = $a and b.run = $b
        and coalesce(a.dataset = $dataset, $dataset is null)
        and coalesce(a.arm = $arm, $arm is null)
        and coalesce(a.category = $category, $category is null)
    group by a.dataset, a.item
),

shown as (
    select *, (list_position(['lost', 'gained', 'changed', 'same'], change), -abs(a_correct - b_correct) / conditions, place) as rank
    from items
    where coalesce(change = $change, true)
    order by rank
    limit $count offset $skip
)

select
    (select histogram(change) from items) as totals,
    (select list(shown order by rank) from shown) as items
