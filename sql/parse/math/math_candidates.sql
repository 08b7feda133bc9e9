-- One row per candidate in the responses of `source`: see candidates.sql. The last mark or cue wins, but a cue
-- displaces a mark only if it calls itself final or follows a correction. With neither, the ending is read.
create macro math_candidates(source) as table
with replies as materialized (
    select
        row_id,
        question,
        finish_reason,
        length(response) as size,
        without_thinking(thought_out, finish_reason) as reply
    from (select *, after_first_thought(response) as thought_out from query_table(source))
),

narrowed as materialized (
    select * replace (
        if(strlen(reply) > length(reply) and regexp_matches(reply, wide_pattern()), narrow_text(reply), reply) as reply
    )
    from replies
),

-- A whole problem and solution that follows other work is run-on, even if that work reached no answer.
-- Where the model numbers questions of its own, a conclusion may only end one of them.
own as materialized (
    select
        * exclude (reply),
        length(reply) as reply_size,
        case
            when not regexp_matches(reply, run_on_pattern()) then reply
            when regexp_matches(reply, run_on_pattern() || '(?s:.*)\n[#* ]*(?:Solution|Answer|A|Assistant)\**:')
                then before_run_on(reply, '\d')
            when regexp_matches(reply, '(?m)^[#* ]*(?:Question|Problem) 1\b') then before_run_on(reply, math_answered_pattern())
            else before_run_on(reply, math_answered_pattern() || '|' || math_opener_pattern() || '.*\d')
        end as text
    from narrowed
),

bodies as materialized (
    select
        row_id,
        question,
        finish_reason,
        is_cut_off(finish_reason) and length(text) = reply_size as cut_off,
        after_replay(text) as body,
        size - reply_size + length(text) - length(body) as skipped
    from own
),

-- Marks and cues are sought apart, since a cue's sentence may hold a mark. Text and matches take turns.
searches as materialized (
    select
        row_id,
        form = 1 as is_mark,
        if(
            is_mark,
            marked_turns(body, math_mark_pattern()),
            marked_turns(body, math_cue_pattern() || '(?:\*\*\s|\s)*' || math_sentence_pattern())
        ) as turns
    from bodies, range(2) as forms(form)
),

-- Only the last 16 of each are weighed, so that a response that loops costs no more than another.
matches as materialized (
    select
        row_id,
        is_mark,
        turns[place] as matched,
        math_rule_of(matched) as rule,
        list_sum(sizes[:place - 1])::bigint as start,
        start + length(matched) as stop,
        place = len(turns) - 1 and turns[-1] = '' as ends_text,
        right(turns[place - 1], 300) as lead,
        left(turns[place + 1], 300) as trail
    from (
        select
            *,
            list_transform(turns, lambda turn: length(turn)) as sizes,
            unnest(range(greatest(2, len(turns) - 31), len(turns), 2)) as place
        from searches
        where len(turns) > 1
    )
    where is_mark or not regexp_matches(turns[place], '\\(?:boxed|fbox)')
),

contents as materialized (
    select
        *,
        case
            when not is_mark then math_local_digits(
                matched
                    .regexp_replace('^([^$\\]*\n *)- ', '\1')
                    .regexp_replace('^(?:(?i:the )?' || math_cue_pattern() || '[\s*:]*)+', '')
                    .regexp_replace('<<[^<>]*>>', '', 'g'),
                matched
            )
            when rule = 'box' then math_unbox(matched)
            when rule = 'answer_tag' then regexp_replace(matched, '^<[^>]*>|<[^<>]*>$', '', 'g')
            when rule = 'hashes' then matched[5:]
            else math_json_field(matched)
        end as content
    from matches
),

clauses as materialized (
    select
        *,
        case
            when not is_mark then math_clause(content)
            when rule = 'box' then math_unwrap(content)
            else math_unwrap(coalesce(math_unbox(content), content))
        end as clause
    from contents
),

-- "120!" is an exclamation, unless that factorial has come up before.
shapes as materialized (
    select
        * replace (
            if(
                not is_mark and regexp_matches(content, '^\$?[\d,.]+![^.$\\]*$') and regexp_full_match(clause, '[\d$,.]+!')
                    and not contains(lead, clause),
                rtrim(clause, '!'),
                clause
            ) as clause
        ),
        case
            when math_is_sentence(clause) then 'sentence'
            when is_mark then 'formula'
            when math_is_formula(clause) and (regexp_matches(matched, '(?i)answer') or not regexp_matches(clause, '\pL\pL|\p{Lo}'))
                then 'formula'
            when math_is_word_answer(clause) and regexp_matches(matched, '(?i)answer') then 'word'
            else 'sentence'
        end as shape
    from clauses
),

prose as materialized (
    -- The cue may have taken the stars that open bold type.
    select
        row_id,
        start,
        if(is_mark, clause, if(len(string_split(content, '**')) % 2 = 0, '**' || content, content)) as sentence,
        question,
        lead
    from shapes
    join bodies using (row_id)
    where shape = 'sentence' and length(content) <= if(is_mark, 120, 1000)
),

-- A mark's sentence that states no one value is compared as it stands.
judged as materialized (
    select
        row_id, start, stop, rule, is_mark, shape, lead,
        case
            when shape = 'sentence' and stated.veto is null then coalesce(stated.answer, clause)
            when shape = 'formula' and not is_mark then math_outcome(clause, 'answer')
            else clause
        end as reading,
        case
            when regexp_matches(matched, '^' || echoed_tags_pattern()) then 'echoed'
            when math_is_blank(reading) then 'blank'
            when cut_off and ends_text and (rule = 'hashes' or not is_mark) then 'cut'
            when cut_off and regexp_matches(substring(body, stop + 1), doubt_pattern()) then 'doubted'
            when math_is_supposed(lead, matched, is_mark) then 'supposed'
            when is_mark then if(stated.veto = 'hedged', 'hedged', null)
            when contains(matched, '?') then 'supposed'
            when shape = 'sentence' and coalesce(stated.veto, stated.answer) is null then 'no_value'
            when stated.veto is not null then stated.veto
            when rule = 'final_answer' then null
            -- "Answer:" before prose, a numbered step or a sum opens a derivation if more follows.
            when shape = 'sentence' and not regexp_matches(matched, '(?:[.!。।]|\*\*|\\[)\]]|[^\x00-\x7f])[\s*]*$') then 'working'
            when (shape = 'sentence' or regexp_matches(matched, '^\nA:|^(?i:answer)\**:[\s*]*(?:1\.$|.*\d *[-+*/x×] *\$?\d.*=)'))
                and regexp_matches(substring(body, stop + 1), '\d|^\s*(?:Then|Next|Now)\b') then 'working'
        end as fault,
        not is_mark and regexp_matches(lead, quotation_pattern() || '$') as is_quoted,
        coalesce(fault, if(is_quoted and regexp_matches(rtrim(matched, '.') || trail, rejection_pattern()), 'quoted', null))
            as objection,
        not is_mark and contains(lower(matched), 'would be') and math_is_altered(lead)
            or is_mark and regexp_matches(lead, 'would be\W*$') and math_is_altered(lead) as is_altered
    from shapes
    join bodies using (row_id)
    left join math_sentence_values('prose') as stated using (row_id, start)
),

standing as materialized (
    select
        *,
        max(stop) filter (is_mark and objection is null and not is_altered) over (partition by row_id) as last_mark
    from judged
),

unanswered as materialized (
    from bodies
    anti join (from judged where objection is null and not is_quoted) using (row_id)
    where not cut_off
),

-- A negative weight yields to any other candidate, and is then shown as the veto `yields_as`.
weighed as (
    select
        row_id, start, stop, rule, reading as answer, objection as veto,
        case
            when is_quoted then 'quoted'
            when is_altered then 'supposed'
            when shape <> 'formula' and not is_mark and last_mark is not null then 'vague'
            when shape = 'word' and rule <> 'final_answer' then 'vague'
        end as yields_as,
        case
            when yields_as is not null then -list_position(['vague', 'supposed', 'quoted'], yields_as)
            when is_mark then 2
            when start >= last_mark and (rule = 'final_answer' or regexp_matches(
                substring(body, last_mark + 1, start - last_mark),
                '(?i)\b(?:wait|actually|mistake|error|correction|wrong|incorrect|oops|instead)\b'
            )) then 3
            else 1
        end as weight
    from standing
    join bodies using (row_id)

    union all

    select row_id, start, stop, rule, answer, coalesce(veto, if(math_is_blank(answer), 'blank', null)), null, 0
    from math_endings('unanswered')
),

ranked as (
    select
        *,
        veto is null
            and row_number() over (partition by row_id order by veto is null desc, weight desc, start desc) = 1 as won
    from weighed
)

select
    row_id,
    skipped + start as start,
    skipped + stop as stop,
    rule,
    answer,
    if(won, null, coalesce(veto, yields_as)) as veto,
    won
from ranked
join bodies using (row_id)
