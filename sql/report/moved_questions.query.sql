-- One row per item that the one pair of runs in run_pairs answered differently, at most $1 of each `move`, with
-- a row of each run that shows it. An item is lost or gained by its mean over its arms, and otherwise `changed`.
-- The largest changes come first, and the datasets take turns.
with questions as (
    select
        dataset, item,
        round(exact_mean(a_value), 9) as a_accuracy,
        round(exact_mean(b_value), 9) as b_accuracy,
        max(coalesce(changed, flipped)) as changed,
        case when b_accuracy < a_accuracy then 'lost' when b_accuracy > a_accuracy then 'gained' else 'changed' end
            as move
    from paired_items
    join changed_items using (pair_id, dataset, arm, item)
    where figure = 'accuracy'
    group by dataset, item
),

counted as (
    select
        *,
        round(abs(b_accuracy - a_accuracy), 9) as size,
        count(*) over (partition by move) as total,
        row_number() over (partition by move, dataset, size order by length(item), item) as turn
    from questions
    where changed > 0
),

listed as (
    select *, row_number() over (partition by move order by size desc, turn, dataset) as place
    from counted
    qualify place <= $1
),

answers as materialized (
    select row_id, run, dataset, item, arm, variant, seed, correct, choice
    from graded
    semi join listed using (dataset, item)
)

select move, total, a_accuracy, b_accuracy, a.row_id as a_row, b.row_id as b_row
from listed
join answers as a using (dataset, item)
join answers as b using (dataset, item, arm, variant, seed)
join run_pairs on a.run = run_a and b.run = run_b
qualify row_number() over (
    partition by move, place
    order by
        sign(b.correct::integer - a.correct::integer) = sign(b_accuracy - a_accuracy)
            and (a.correct <> b.correct or not a.correct and a.choice is distinct from b.choice) desc,
        a.correct <> b.correct desc,
        arm = 'prompt' desc, arm, length(variant), variant, seed
) = 1
order by move, place
