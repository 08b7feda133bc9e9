-- One row per generation of the items in example_items, at most $1 an item. Every distinct answer gets a row
-- before any gets a second.
with answered as (
    select
        example_id, row_id, condition_id, answer, choice, gold_choice, status,
        count(*) over (partition by example_id) as generations,
        row_number() over (partition by example_id, choice order by condition_id) as repeat
    from example_items
    join graded using (run, dataset, arm, item)
    join conditions using (run, dataset, arm, variant, seed)
),

chosen as (
    select *
    from answered
    qualify row_number() over (partition by example_id order by repeat, condition_id) <= $1
)

select
    example_id, chosen.generations, variant, seed, kind, question, gold_choice,
    answer, choice, status, matched, response
from chosen
join generations using (row_id)
left join (select row_id, matched from parsed) using (row_id)
order by example_id, condition_id
