-- At most $1 unparsed responses of each cause, each to another item. Runs and datasets take turns, those with the
-- most first. Within one, items that were never parsed alternate with the others, and common endings lead.
with weighed as (
    select
        *,
        count(*) over (partition by cause) as total,
        count(*) over (partition by cause, run, dataset) as siblings,
        count(*) over (partition by cause, run, dataset, ending) as alike
    from unread_rows
    qualify row_number() over (partition by cause, run, dataset, item order by row_id) = 1
),

varied as (
    select *, row_number() over (partition by cause, run, dataset, never_parsed, ending order by item) as repeat
    from weighed
),

alternated as (
    select
        *,
        row_number() over (partition by cause, run, dataset, never_parsed order by repeat, alike desc, item) as lap
    from varied
),

in_turn as (
    select *, row_number() over (partition by cause, run, dataset order by lap, never_parsed desc) as turn
    from alternated
)

select
    cause, total, row_id, never_parsed,
    row_number() over (partition by cause order by turn, siblings desc, run, dataset) as place
from in_turn
qualify place <= $1
order by total desc, cause, place
