-- One row: how many items were lost, gained, changed or the same from run $a to run $b, and a page of them in
-- that order. An item is compared in the conditions that both runs have, where its question and gold are the same
-- in both. As in a report, it is lost or gained by its mean over its arms.
with pairs as not materialized (
    select
        a.dataset, a.item, a.arm, a.place, a.row_id as a_row, b.row_id as b_row,
        a.correct::integer as a_correct, b.correct::integer as b_correct, a.outcome <> b.outcome as differs
    from listed_rows as a
    join listed_rows as b using (asked)
    where a.run = $a and b.run = $b
        and coalesce(a.dataset = $dataset, $dataset is null)
        and coalesce(a.arm = $arm, $arm is null)
        and coalesce(a.category = $category, $category is null)
),

arms as (
    select
        dataset, item, min(place) as place, count(*) as conditions,
        avg(a_correct) as a_mean, avg(b_correct) as b_mean, bool_or(differs) as differs
    from pairs
    group by dataset, item, arm
),

items as materialized (
    select
        dataset, item,
        min(place) as place,
        sum(conditions)::bigint as conditions,
        round(avg(a_mean), 9) as a_accuracy,
        round(avg(b_mean), 9) as b_accuracy,
        case
            when b_accuracy < a_accuracy then 'lost'
            when b_accuracy > a_accuracy then 'gained'
            when bool_or(differs) then 'changed'
            else 'same'
        end as change
    from arms
    group by dataset, item
),

shown as materialized (
    select *, (list_position(['lost', 'gained', 'changed', 'same'], change), -round(abs(a_accuracy - b_accuracy), 9), place) as rank
    from items
    where coalesce(change = $change, true)
    order by rank
    limit $count offset $skip
),

-- Each with a condition that moved as the item did.
illustrated as (
    select shown.*, a_row, b_row
    from shown
    join pairs using (dataset, item)
    qualify row_number() over (
        partition by dataset, item
        order by differs desc, b_correct - a_correct = sign(b_accuracy - a_accuracy) desc, pairs.place
    ) = 1
)

select
    (select histogram(change) from items) as totals,
    (select list(illustrated order by rank) from illustrated) as items
