-- One row per generation in which the parser found no answer, with the likely cause.
create or replace view unparsed_rows as
with unanswered as (
    select row_id, truncated, response, regexp_replace(right(response, 2000), '\s+$', '') as tail
    from graded
    join (select row_id, response from generations) using (row_id)
    where graded.answer is null
)

select
    row_id,
    case
        when truncated then 'truncated'
        when response is null or not regexp_matches(response, '\S') then 'empty'
        when truncated is null and contains(response, '<think>') and not contains(response, '</think>')
            then 'truncated'
        when audit_refuses(left(response, 200)) or audit_refuses(right(tail, 200)) then 'refused'
        else 'unknown'
    end as cause,
    -- The last four words, with numbers masked so that like endings fall together.
    nullif(
        right(right(tail, 120).regexp_replace('\d+(?:[.,]\d+)*', '#', 'g').regexp_replace('\s+', ' ', 'g')
            .regexp_extract('(?:\S+ ){0,3}\S+$'), 48),
        ''
    ) as ending
from unanswered
