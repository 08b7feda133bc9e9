-- One row per candidate in the responses of `source`: see candidates.sql. The last label that stands wins, but
-- after a firm one only another firm one or a correction is heard. An option's text is sought in what follows.

-- Pattern: any sign that a response has answered, be it with a letter, a value or "not listed". "Which answer is" is none.
create macro mcq_answered_pattern() as
    '^[\s*(]*(?:[B-HJ-PR-Z]\b|[AI](?:[.):*\r]|(?m:$)))|(?:^|[^h] |[^ ])(?i:answer)\W* is:?\s+\S'
    || '|(?i:answer)\W*[:(]\W*[A-Z]\b|\\boxed|\b(?:is|to|option) \([A-Z]\)'
    || '|' || translated_cue_pattern() || '\W*[A-Z]\b';

-- The text up to a question with options that the model made up without answering the real one. A question
-- that follows a mere preamble or heading, or that begins like the real one, is only restated.
create macro mcq_before_invented_question(text, question) as
    case
        when not contains(text, 'Question:') then text
        when not regexp_matches(text, '(?s)\nQuestion:.*\n\(?A[.):] .*\n\(?B[.):] ') then text
        when regexp_matches(
            split_part(text, E'\nQuestion:', 1),
            '(?i)^\s*$|:\W*$|(?:^|\n)\W*(?:topic|subject|category)\W*: .*\s*$'
            || '|^\W*(?:sure|great|certainly|of course)[,!]|^\W*(?:sure|okay|ok|certainly|let.s|let me|here|to (?:answer|solve)|i.ll|i will)\b[^.\n]*\W*$'
        ) then text
        when starts_with(trim(split_part(text, E'\nQuestion:', 2), E' \r\n'), left(trim(question), 60)) then text
        else split_part(text, E'\nQuestion:', 1)
    end;

-- A lone Arabic or Bengali letter is the label that has its place in the alphabet. A Cyrillic or Greek one is the
-- Latin letter that it looks like, unless the response counts А, Б, В.
create macro mcq_latin_labels(text) as
    case
        when contains(text, 'ا') or contains(text, 'র') then text
            .regexp_replace('([\s(*:])[أক]($|[\s).*।])', '\1A\2', 'g').regexp_replace('([\s(*:])[بখ]($|[\s).*।])', '\1B\2', 'g')
            .regexp_replace('([\s(*:])[جগ]($|[\s).*।])', '\1C\2', 'g').regexp_replace('([\s(*:])[دঘ]($|[\s).*।])', '\1D\2', 'g')
        when contains(text, 'твет') and not regexp_matches(text, '\PLБ\PL') or contains(text, 'πάντηση') then text
            .regexp_replace('([\s(*:])[АΑ]($|[\n).*])', '\1A\2', 'g').regexp_replace('([\s(*:])[ВΒ]($|[\n).*])', '\1B\2', 'g')
            .regexp_replace('([\s(*:])[СΓ]($|[\n).*])', '\1C\2', 'g').regexp_replace('([\s(*:])Δ($|[\n).*])', '\1D\2', 'g')
        else text
    end;

create macro mcq_candidates(source) as table
with replies as materialized (
    select
        row_id, n_options, option_labels, question,
        is_cut_off(finish_reason) as cut_off,
        length(response) as size,
        if(is_wide, list_transform(options, lambda option: narrow_text(option)), options) as options,
        without_thinking(narrowed, finish_reason) as reply
    from (
        select
            *,
            if(strlen(rest) > length(rest), regexp_matches(rest, wide_pattern()), false) as is_wide,
            case when is_wide then mcq_latin_labels(narrow_text(rest)) when strlen(rest) > length(rest) then mcq_latin_labels(rest) else rest end
                as narrowed
        from (select *, after_first_thought(response) as rest from query_table(source))
    )
),

on_topic as (
    select * exclude (reply), length(reply) as reply_size, mcq_before_invented_question(reply, question) as text from replies
),

own as (
    select * replace (
        before_run_on(text, mcq_answered_pattern()).regexp_replace(end_of_turn_pattern() || '(?:\w*<\|\w+\|>)*\s*$', '') as text
    )
    from on_topic
),

-- No step changes the number of characters, so a place in `body` is `skipped` short of its place in the response.
bodies as materialized (
    select
        row_id, options, n_options, option_labels,
        cut_off and length(text) = reply_size as cut_off,
        after_replay(text).replace(E'\r\n', E' \n').replace(chr(1), ' ') as body,
        size - reply_size + length(text) - length(body) as skipped
    from own
),

-- RE2 cannot look around a match, so cut the text after each: the piece that it ends is its `gap`, and the next its `trail`.
pieces as (
    select
        * exclude (cut),
        unnest(range(1, len(cut))) as place,
        unnest(([''] || cut)[:-3]) as earlier,
        unnest(cut[:-2]) as gap,
        unnest(cut[2:]) as trail
    from (
        select
            * exclude (body),
            case
                when option_labels is not null then regexp_replace(body, mcq_scan('(?:[IVX]{2,5}|[ivx]{2,5}|[A-Za-z]|\d\d?)'), '\0' || chr(1), 'g')
                when regexp_matches(body, mcq_other_script()) then regexp_replace(body, mcq_scan('[A-Za-z]'), '\0' || chr(1), 'g')
                else regexp_replace(body, mcq_in_latin(mcq_scan('[A-Za-z]')), '\0' || chr(1), 'g')
            end.string_split(chr(1)) as cut
        from bodies
    )
),

phrases as (
    -- A pattern that is anchored at the end also matches at the end of a piece.
    select *, if(phrase.rule = 'last_line' and trail <> '', null, phrase.rule) as rule, phrase.text as text
    from (select *, earlier || gap as lead, mcq_phrase(lead) as phrase from pieces)
),

-- A label ends its phrase, unless a verdict or an option's text comes after it.
labels as (
    select
        *,
        left(lead, length(lead) - length(text)) as before,
        coalesce(
            if(rule in ('endorsed', 'last_line'), null, nullif(regexp_extract(rtrim(text, '_'), '[A-Za-z0-9]+$'), '')),
            regexp_extract(text, '\b(?:[IVX]{2,5}|[ivx]{2,5}|[A-Za-z]|\d\d?)\b')
        ) as label
    from phrases
),

slots as (
    select *, mcq_quotes_option(trail, options[slot]) as is_named
    from (select *, mcq_slot(label, option_labels, n_options) as slot from labels)
),

judged as materialized (
    select
        row_id, place, rule, slot, skipped,
        length(gap) as size,
        length(ltrim(text, E' :\n')) as phrase_size,
        length(regexp_extract(trail, '^[)\]}]*')) as closing_size,
        case
            when rule is null then 'unmatched'
            when cut_off and (regexp_matches(trail, doubt_pattern()) or regexp_matches(before, '(?i)\b(?:maybe|perhaps) the (?:\w+ )?$'))
                then 'doubted'
            -- the second half of a hedge
            when regexp_matches(gap, '^[)}$*"]*(?:,? (?:or|and) \W*(?:boxed\W*|(?:Action: )?Answer\W*)?|, \W*boxed\W*)\w+$') and place > 1 then 'hedged'
            else mcq_label_veto(rule, before, text, lead, label, trail, slot, options, is_named)
        end as veto,
        case
            when regexp_matches(before, quotation_pattern() || mcq_bridge()) then 'quoted'
            when mcq_is_remark(rule, lead, trail) then 'remark'
        end as yields_as,
        -- "(B) is the best answer" is firm, and "Boat B is the best choice" is not.
        mcq_strength(rule) = 'firm' or (
            rule = 'endorsed' and regexp_matches(lead, ' is the \w+ (?:answer|option|choice)$') and (
                not regexp_matches(lead, '\w [A-Z] is the \w+ (?:option|choice)$')
                or regexp_matches(lead, '(?i)\b(?:option|choice|answer|so|thus|hence|therefore|but|that|think) \w is the \w+ \w+$')
            )
        ) as is_outright,
        if(rule = 'opening', mcq_ends_its_line(trail, options[slot], is_named), false) as is_headline,
        if(place > 1, regexp_matches(gap, mcq_correction_pattern()), false) as is_corrected,
        if(place > 1, regexp_matches(gap, '[Tt]he (?:closest|nearest) (?:option|choice|match)\b[^.\n]*$'), false) as is_closest,
        if(place > 1, mcq_is_restart(gap), false) as is_bare
    from slots
),

-- A hedge, a doubted label or a letter past the last option commits to no option, and so can displace one.
sequenced as (
    select
        *,
        coalesce(veto in ('hedged', 'doubted', 'no_such_option'), true) as commits,
        is_outright and yields_as is null and commits as is_firm,
        if(veto is null, slot, null) as choice,
        skipped + sum(size) over (partition by row_id order by place)::bigint as phrase_end,
        lag(if(is_firm, choice, null)) over (partition by row_id order by place) as previous_choice,
        count(choice) filter (is_firm or is_headline) over earlier > 0 as is_answered,
        count(choice) filter (yields_as is null) over earlier > 0 as is_chosen
    from judged
    window earlier as (partition by row_id order by place rows between unbounded preceding and 1 preceding)
),

-- Once a response restarts with another letter, only a correction counts.
heard as materialized (
    select
        row_id, place, rule, slot, choice, is_firm, phrase_end,
        phrase_end - phrase_size as start,
        phrase_end + closing_size as stop,
        commits and (is_firm or not is_answered or is_corrected or is_closest) and not (yields_as is not null and is_chosen) as is_heard,
        not is_corrected and bool_or(is_firm and is_bare and not is_corrected and previous_choice is not null and choice is distinct from previous_choice)
            over (partition by row_id order by place) as is_restart,
        yields_as,
        case when veto is not null then veto when is_restart then 'restart' end as veto
    from sequenced
    where rule is not null
),

last_labels as (
    select
        row_id,
        unnest(arg_max({'place': place, 'choice': choice, 'is_firm': is_firm, 'phrase_end': phrase_end}, place) filter (not is_restart)),
        bool_and(rule = 'endorsed') and min(choice) filter (yields_as is null) <> max(choice) filter (yields_as is null) as endorses_several
    from heard
    where is_heard
    group by row_id
),

-- What follows the last label may still name an option by its text, or withdraw the choice.
remainders as materialized (
    select * replace (if(choice is not null and is_firm and not regexp_matches(rest, mcq_correction_pattern()), null, rest) as rest)
    from (
        select
            bodies.row_id, options, cut_off, last_labels.* exclude (row_id),
            if(choice is null, skipped, phrase_end) as rest_start,
            substring(body, rest_start - skipped + 1) as rest
        from bodies
        left join last_labels on bodies.row_id = last_labels.row_id
    )
),

wordings as (
    select
        *,
        list_max(list_transform(options, lambda option: strlen(option))) as longest,
        string_split(mcq_plain(array_to_string(list_transform(options, lambda option: replace(coalesce(option, ''), E'\n', ' ')), E'\n')), E'\n')
            as plain_options,
        mcq_wordings(rest) as wordings
    from remainders
    where options is not null and rest is not null
),

-- A fallback is for a response with no label; nor is a closing sentence read where a cue has given other words.
trimmed as (
    select
        * exclude (words),
        unnest(if(
            rule = 'option_text',
            mcq_trimmings(words.regexp_replace('^.*' || mcq_cue() || '[\s:*]*', '').regexp_replace('</\w+>.*|",\s*".*', '')),
            [if(rule = 'closing_words' and words <> found, regexp_replace(words, '^.*' || mcq_result_verb(), ''), words)]
        )) as trimming,
        unnest(range(if(rule = 'option_text', 4, 1))) as depth
    from (
        select * exclude (wordings), wordings[1] is not null as is_cued, unnest(wordings, recursive := true), generate_subscripts(wordings, 1) as step
        from wordings
    )
    where rule = 'option_text' or (place is null and rule is not null and not (rule = 'closing_words' and is_cued))
),

named as (
    select
        *,
        if(
            rule = 'only_cited',
            mcq_letter_slot(rtrim(words, ')')[-1], len(options)),
            mcq_named_slot(words, plain, quantity, options, plain_options)
        ) as slot
    from (
        select *, mcq_quantity(plain) as quantity
        from (
            select *, if(strlen(words) <= 2 * longest + 30, mcq_plain(replace(words, E'\n', ' ')), '') as plain
            from (select *, trim(rtrim(trimming, E'. \n'), E' \n') as words from trimmed where trimming is not null)
        )
    )
),

worded as materialized (
    select
        row_id, rule, slot, [step, depth] as preference,
        rest_start + length(rest) - length(split_part(rest, found, -1)) - length(found) + instr(found, words) - 1 as start,
        start + length(words) as stop,
        case
            when slot is null then 'no_such_option'
            when regexp_matches(left(rest, start - rest_start), supposition_pattern() || '(?i:answer(?: is|:))?\W*$') then 'supposed'
            when regexp_matches(left(rest, start - rest_start), quotation_pattern() || '(?i:answer(?: is|:))\W*$')
                and regexp_matches(substring(rest, stop - rest_start + 1), rejection_pattern()) then 'quoted'
            when cut_off and regexp_matches(substring(rest, stop - rest_start + 1), doubt_pattern()) then 'doubted'
            else mcq_words_veto(rule, rest, found, options[slot], options, cut_off)
        end as veto
    from named
    where slot is not null or (step = 1 and depth = 0 and place is null)
),

-- Of the ways to read a response's words, only the best is a candidate.
best_words as (
    select row_id, unnest(arg_min({'rule': rule, 'slot': slot, 'start': start, 'stop': stop, 'veto': veto},
        [(veto is not null)::bigint + (slot is null)::bigint] || preference))
    from worded
    group by row_id
),

outcomes as materialized (
    select
        remainders.row_id, place, rule, slot, start, stop, veto,
        slot is not null and veto is null and slot is distinct from choice as words_win,
        case
            when slot is not null and veto is null then null
            when endorses_several then 'several'
            when choice is not null and regexp_matches(rest, mcq_no_option_pattern()) then 'denied'
        end as withdrawn
    from remainders
    left join best_words on remainders.row_id = best_words.row_id
)

select row_id, start, stop, rule, chr(64 + slot::integer) as answer, veto, words_win as won
from outcomes
where rule is not null
union all
select
    row_id, heard.start, heard.stop, heard.rule,
    chr(64 + heard.slot::integer),
    coalesce(heard.veto, if(is_heard, withdrawn, null), if(heard.place = outcomes.place, null, yields_as), if(is_heard, null, 'afterthought')),
    coalesce(heard.place = outcomes.place and choice is not null and withdrawn is null and not words_win, false)
from heard
join outcomes using (row_id)
