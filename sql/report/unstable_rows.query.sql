-- One row per generation of the items in $items, at most $most an item. Every distinct answer gets a row
-- before any gets a second.
with answered as (
    select
        example, row_id, condition_id,
        count(*) over (partition by example) as generations,
        row_number() over (partition by example, choice, correct order by condition_id) as repeat
    from (select unnest($items, recursive := true))
    join graded using (run, dataset, arm, item)
    join conditions using (run, dataset, arm, variant, seed)
)

select example, generations, row_id
from answered
qualify row_number() over (partition by example order by repeat, condition_id) <= $most
order by example, condition_id
