-- One row per response that commits to an answer: its winning candidate. It is in conflict if another that
-- stands is not a restatement of it.
-- version: 3
with standing as materialized (
    select *, math_gist(answer) as gist from math_candidates(responses) where veto is null
),

rivals as materialized (
    select row_id, math_number(winner.gist) as number, math_number(other.gist) as other_number
    from standing as winner
    join standing as other using (row_id)
    where winner.won and winner.gist <> other.gist
)

select
    row_id,
    answer,
    rule,
    substring(response, start + 1, stop - start) as matched,
    row_id in (select row_id from rivals where math_same_number(number, other_number) is not true) as conflict
from standing
join responses using (row_id)
where won
