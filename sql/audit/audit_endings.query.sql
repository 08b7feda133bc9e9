-- One row per run, dataset, parser and each of the $1 commonest endings of its unparsed responses.
with tallies as (
    select run, dataset, parser, place, ending, count(*) as responses, arg_min(item, row_id) as item
    from audit_readings
    join (select row_id, item from generations) using (row_id)
    where place is not null and ending is not null
    group by run, dataset, parser, place, ending
)

select run, dataset, parser, ending, responses, item
from tallies
qualify row_number() over (partition by run, dataset, place order by responses desc, ending) <= $1
order by run, dataset, place, responses desc, ending
