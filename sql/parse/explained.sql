-- How the `default` parser explains itself. Each table macro takes a relation with the columns of `generations`.

-- One row per stretch of thinking: response[start:stop], with its markers.
create or replace macro thinking_spans(source) as table
with replies as materialized (
    select row_id, response, length(response) - length(without_thinking(after_first_thought(response), finish_reason)) as skipped
    from query_table(source)
),

turns as (
    select row_id, skipped, unnest(turns) as turn, generate_subscripts(turns, 1) as place
    from (select *, marked_turns(substring(response, skipped + 1), thinking_block_pattern()) as turns from replies)
)

select row_id, 0::bigint as start, skipped as stop from replies where skipped > 0
union all
select row_id, skipped + sum(length(turn)) over (partition by row_id order by place)::bigint - length(turn) as start, start + length(turn)
from turns
qualify place % 2 = 0;

-- One row per candidate, as the view `candidates` has them. Text that the parser passed over is read as if it
-- were a response, only to show what it holds.
create or replace macro explained(source) as table
with asked as materialized (
    from query_table(source) where response is not null
),

replies as materialized (
    select
        row_id,
        without_thinking(after_first_thought(response), finish_reason) as reply,
        length(response) - length(reply) as skipped,
        length(reply) - length(after_replay(reply)) as replayed
    from asked
),

stretches as (
    select row_id, start, 'thinking' as veto,
        marked_turns(substring(response, start + 1, stop - start), thinking_start_pattern() || '|' || thinking_end_pattern()) as turns
    from thinking_spans(asked)
    join asked using (row_id)
    union all
    select row_id, skipped, 'replay', marked_turns(left(reply, replayed), '\n') from replies where replayed > 0
    union all
    select row_id, skipped, 'run_on', marked_turns(reply, run_on_pattern()) from replies where regexp_matches(reply, run_on_pattern())
),

parts as materialized (
    select -row_number() over () as part_id, *
    from (
        select
            row_id, veto, turn,
            start + sum(length(turn)) over (partition by row_id, veto, start order by place)::bigint - length(turn) as skipped
        from (select *, unnest(turns) as turn, generate_subscripts(turns, 1) as place from stretches)
        qualify place % 2 = 1 and turn <> '' and (veto <> 'run_on' or place > 1)
    )
),

-- Both are read in one call, since planning the parser takes longer than running it.
as_responses as materialized (
    from asked
    union all
    select asked.* replace (part_id as row_id, turn as response, 'stop' as finish_reason) from parts join asked using (row_id)
),

found as materialized (
    from standing_candidates(as_responses)
),

own as (
    from found where row_id >= 0
),

passed_over as (
    select parts.row_id, skipped + start as start, skipped + stop as stop, rule, answer, parts.veto, false as won
    from found
    join parts on found.row_id = parts.part_id
    left join (select row_id, max(stop) as last_read from own group by row_id) as reach on reach.row_id = parts.row_id
    where answer is not null and strength <> 'fallback' and (parts.veto <> 'run_on' or skipped >= coalesce(last_read, 0))
)

select
    row_id, start, stop, substring(response, start + 1, stop - start) as matched, rule, answer, won,
    if(won, null, coalesce(veto, if(answer = any_value(answer) filter (won) over (partition by row_id), 'agrees', 'outranked'))) as veto
from (select * exclude (strength) from own union all by name from passed_over)
join asked using (row_id)
