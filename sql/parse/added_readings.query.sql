-- One row per response whose answer one of the user's rules gives, with a parser's columns.
with matching as materialized (
    from generations where row_id in (select row_id from added_candidates('generations') where veto is null)
),

read as (
    select
        row_id,
        unnest(any_value({'answer': answer, 'rule': rule, 'start': start, 'stop': stop}) filter (won)),
        min(answer) <> max(answer) as conflict
    from standing_candidates(matching)
    where veto is null
    group by row_id
)

select row_id, kind, answer, rule, substring(response, start + 1, stop - start) as matched, conflict
from read
join matching using (row_id)
where starts_with(rule, 'rule:')
