-- One row per match of a user's pattern, whose one group is the answer, outside thinking, run-on and replay.
create or replace macro rule_candidates(source, name, pattern) as table
with replies as materialized (
    select *, without_thinking(after_first_thought(response), finish_reason) as reply
    from query_table(source)
    where regexp_matches(response, pattern) or regexp_matches(response, thinking_end_pattern())
),

-- Run-on follows the rule's own match, or else a stated answer.
bodies as materialized (
    select
        *,
        after_replay(text).replace(chr(1), ' ') as body,
        length(response) - length(reply) + length(text) - length(body) as skipped,
        is_cut_off(finish_reason) and length(text) = length(reply) as cut_off
    from (select *, before_run_on(reply, '(?m:' || pattern || ')|(?i:answer)(?: is|\**:)\s*\S|\\boxed') as text from replies)
),

matches as (
    select
        row_id, kind, options, n_options, option_labels, cut_off, skipped,
        unnest(range(1, len(groups) + 1)) as place,
        unnest(groups) as captured,
        unnest(turns[1:-2:2]) as before,
        unnest(turns[2:-1:2]) as found,
        unnest(turns[3:-1:2]) as trail
    from (
        select *, regexp_extract_all(body, pattern, 1) as groups, marked_turns(body, pattern) as turns
        from bodies
        where regexp_matches(body, pattern)
    )
),

placed as (
    select
        *,
        skipped + sum(length(before) + length(found)) over (partition by row_id order by place)::bigint as stop,
        trim(captured, E' \t\r\n') as words,
        case
            when kind <> 'mcq' then math_unwrap(words)
            else chr(64 + coalesce(
                mcq_slot(coalesce(option_letter(words), words), option_labels, n_options), list_position(options, words)
            )::integer)
        end as answer
    from matches
)

select
    row_id, stop - length(found) as start, stop, name as rule, answer,
    case
        when answer is null then if(kind = 'mcq', 'no_such_option', 'blank')
        when regexp_matches(before, supposition_pattern() || '$') then 'supposed'
        when regexp_matches(before, quotation_pattern() || '$') and regexp_matches(trail, rejection_pattern()) then 'quoted'
        when cut_off and regexp_matches(trail, doubt_pattern()) then 'doubted'
        when regexp_full_match(before, '\W? (?:or|and) ') and words <> lag(words) over in_turn
            or regexp_full_match(trail, '\W? (?:or|and) ') and words <> lead(words) over in_turn
            or kind = 'mcq' and mcq_is_hedged(trail) then 'hedged'
    end as veto
from placed
window in_turn as (partition by row_id order by place)
