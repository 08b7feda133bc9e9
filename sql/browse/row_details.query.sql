-- One row per generation whose id is in the list $1: its prompt, if that is known, and its spans of thinking.
with chosen as materialized (
    from generations where row_id in (select unnest($1::bigint[]))
),

spans as (
    select row_id, list([start, stop] order by start) as thinking from thinking_spans(chosen) group by row_id
)

select row_id, prompt, coalesce(thinking, []) as thinking
from chosen
left join (from prompts semi join chosen using (row_id)) using (row_id)
left join spans using (row_id)
