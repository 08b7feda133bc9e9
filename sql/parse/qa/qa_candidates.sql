-- How a short answer is found in its response.

create macro qa_token_pattern() as '<\|[^|<>]*\|>';

-- A reply without what follows the end of its turn, or any further question that the model made up.
create macro qa_own_text(reply) as
    if(regexp_matches(reply, '^\s*(?:<\|(?:im_end|eot_id|endoftext|end|return)\|>|</s>|<end_of_turn>)'), '', before_run_on(reply, '\S'));

-- The answer within a line: without a sentence of comment after it, markup around it, or a full stop.
-- A line gives its only bold phrase if it ends on it, states it, or starts inside it.
create macro qa_trimmed(line) as
    nullif(
        line
            .regexp_replace(qa_token_pattern(), '', 'g')
            .regexp_replace(
                '(\pL\p{Ll}{2}|\d|[*")”])[.!]\s+(?:It|This|That|These|He|She|They|There|The|His|Her|Its|However|I)\s.*', '\1'
            )
            .regexp_replace(', (?:because|since) .*|[ ✅✔✓🎉\x{fe0f}]+$', '')
            .regexp_replace('^[^*]*\*\*([^*]+)\*\*[.\s]*$|^[^*]* (?:is|was|are|were) \*\*([^*]+)\*\*(?:,| \()[^*]*$', '\1\2')
            .regexp_replace('^([^*]*[^*:\s])\*\*[,;.]? [^*]*$', '\1')
            .regexp_replace('\\(?:text|textbf|mathrm)\{([^{}]*)\}', '\1', 'g')
            -- Before nothing but signs, as in BBH's `> ] )`, it is a bracket and quotes nothing.
            .regexp_replace('^(?:[\s\pZ*_`"“]|[-#>•]+\s)+(.*[\pL\pN])', '\1')
            .regexp_replace('^(?:[\s\pZ*_`"“]|[-#•]+\s)+|[\s\pZ*_`"”.]+$', '', 'g'),
        ''
    );

-- One row per candidate in the responses of `source`: see candidates.sql. Gold plays no part. The first rule that
-- finds anything wins, and within a rule the last match.
create macro qa_candidates(source) as table
with replies as materialized (
    select row_id, length(response) as size, without_thinking(thought_out, finish_reason) as reply
    from (select *, after_first_thought(response) as thought_out from query_table(source))
),

bodies as materialized (
    select row_id, after_replay(text) as body, size - length(reply) + length(text) - length(body) as skipped
    from (select *, qa_own_text(reply) as text from replies)
),

-- Text and matches take turns.
searches as materialized (
    select row_id, marked_turns(body, qa_search_pattern()) as turns
    from bodies
    where regexp_matches(body, qa_search_pattern())
),

-- A cue announces the rest of its line, short of the clause in which the next candidate stands.
matches as materialized (
    select
        row_id,
        turns[place] as matched,
        qa_rule_of(matched) as rule,
        right(turns[place - 1], 300) as lead,
        turns[place + 1] as trail,
        if(rule = 'stated', regexp_extract(trail, '^[\s*:]*.*'), '') as line,
        if(line = trail and place + 1 < len(turns), regexp_replace(line, '(?:[.,;!] |^)[^.,;!]*$', ''), line) as announced,
        list_sum(sizes[:place - 1])::bigint as start,
        start + length(matched || rtrim(announced, E' \r\n')) as stop
    from (
        select
            *,
            list_transform(turns, lambda turn: length(turn)) as sizes,
            unnest(range(greatest(2, len(turns) - 31), len(turns), 2)) as place
        from searches
    )
),

judged as materialized (
    select
        row_id, start, stop, rule,
        qa_trimmed(case rule
            when 'tag' then matched[9:-10]
            when 'box' then matched[8:-2]
            when 'json' then coalesce(try(('{' || matched || '}') ->> '$.*')[1], regexp_replace(matched, '^[^:]*:', ''))
            else regexp_replace(announced, '^[\s*:]+', '')
        end) as answer,
        case
            when regexp_full_match(matched, echoed_tags_pattern()) then 'echoed'
            when answer is null then 'blank'
            when rule <> 'stated' then null
            when regexp_matches(lead, supposition_pattern() || '$') then 'supposed'
            when regexp_matches(lead, '(?i)\b(?:this|that) $')
                or regexp_matches(answer, '^(?:based on|(?:derived|taken) from|supported by|(?:found|stated|given) in the)\b') then 'remark'
            when starts_with(answer, 'not ') and not regexp_matches(answer, qa_abstention_pattern()) then 'denied'
            when is_quoted and regexp_matches(ltrim(trail), rejection_pattern()) then 'quoted'
        end as veto,
        is_quoted
    from (select *, rule = 'stated' and regexp_matches(lead, quotation_pattern() || '$') as is_quoted from matches)
),

-- Where no match stands, the first line that holds none is the answer.
lines as materialized (
    select
        row_id,
        string_split(body, chr(10)) as lines,
        list_position(list_transform(lines, lambda line: case
            when not regexp_matches(regexp_replace(line, qa_token_pattern(), '', 'g'), qa_line_pattern()) then false
            when regexp_matches(line, '^\s*(?:```\w*|(?:Sure|Certainly|Of course|(?:Great|Good) question)[!.])\s*$') then false
            when not regexp_matches(line, qa_search_pattern()) then true
            else not regexp_matches(qa_trimmed(line), qa_search_pattern() || '|(?i)^(?:final )?answer$')
        end), true) as place,
        rtrim(lines[place], E' \t\r') as line,
        coalesce(length(array_to_string(lines[:place - 1], ' ')), 0) + (place > 1)::integer + length(line) as stop
    from bodies
    anti join (from judged where veto is null and not is_quoted) using (row_id)
),

ranked as materialized (
    select
        *,
        veto is null and row_number() over (
            partition by row_id order by veto is null desc, is_quoted, precedence, start desc
        ) = 1 as won
    from (
        from judged
        union all
        select row_id, stop - length(ltrim(line)), stop, 'first_line', qa_trimmed(line) as answer, if(answer is null, 'blank', null), false
        from lines
        where place is not null
    )
    join (select name as rule, row_number() over () as precedence from qa_rules) using (rule)
)

select
    row_id,
    skipped + start as start,
    skipped + stop as stop,
    if(abstains, 'abstention', rule) as rule,
    if(abstains, 'unanswerable', answer) as answer,
    coalesce(veto, if(is_quoted and not won, 'quoted', null)) as veto,
    won
from (select *, regexp_matches(answer, qa_abstention_pattern()) as abstains from ranked)
join bodies using (row_id);

-- One row per response of `source` that holds a short answer. It is in conflict if its rule also read another.
create macro qa_short_answers(source) as table
with standing as materialized (
    from qa_candidates(source) where veto is null
),

rivals as (
    select row_id
    from standing as winner
    join standing as other using (row_id, rule)
    where winner.won and not other.won and qa_normal(winner.answer) <> qa_normal(other.answer)
)

select row_id, answer, rule, substring(response, start + 1, stop - start) as matched, row_id in (from rivals) as conflict
from standing
join query_table(source) using (row_id)
where won;
