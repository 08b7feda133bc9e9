-- The kinds' candidates and those of users' rules, with their strength. A user's rule is firm: its last match
-- wins, unless the parser's own winner is firm too and comes after it.
-- score/grading/rules.py makes own_candidates, own_rules and added_candidates.
create or replace macro standing_candidates(source) as table
with found as (
    select *, false as is_added from own_candidates(source) join own_rules using (kind, rule)
    union all by name
    select *, 'firm' as strength, false as won, true as is_added from added_candidates(source)
),

contested as (
    select
        *,
        arg_max({'stop': stop, 'start': start, 'rule': rule}, (stop, start, rule)) filter (is_added and veto is null) over responses as added,
        coalesce(max(start) filter (won and strength = 'firm') over responses < added['stop'], added is not null) as added_wins
    from found
    window responses as (partition by row_id)
)

select
    row_id, start, stop, rule, strength, answer, veto,
    if(added_wins, {'stop': stop, 'start': start, 'rule': rule} = added, won) as won
from contested
