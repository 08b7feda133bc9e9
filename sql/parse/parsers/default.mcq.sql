-- One row per response that chooses an option, read as a careful person would read it.
-- docs/parsing-choices.md gives the rules in words; the patterns are in ../mcq.
-- version: 2

with replies as (
    select
        row_id, options, n_options, option_labels, question, finish_reason,
        after_first_thought(response) as response
    from responses
),

-- Most responses make one plain statement and stop. One scan finds those, and settles them.
heads as (
    select *, mcq_up_to_first_event(response) as head
    from replies
),

-- A supposition ("if the answer is") or a ranking is taken into the ending, so that no statement starts it.
endings as (
    select
        *,
        regexp_extract(
            head,
            '(?:(?:' || mcq_disowning() || '|' || mcq_also_ran() || ')(?:answer(?: is|:)\W*)?)?' || mcq_simple_ending() || '$'
        ) as ending
    from heads
),

statements as (
    select *, regexp_extract(ending, '^' || mcq_simple_statement()) as statement
    from endings
),

letters as (
    select *, chr(ascii(regexp_extract(statement, '[A-Z][)}]?$'))) as letter
    from statements
),

checked as (
    select
        *,
        case
            when statement = '' or option_labels is not null or mcq_letter_slot(letter, n_options) is null then false
            else mcq_is_settled(response, head, ending)
        end as is_settled
    from letters
),

triaged as materialized (
    select
        row_id,
        if(is_settled, statement, null) as statement,
        letter,
        if(is_settled, mcq_restarts_differently(ending, letter, n_options), false) as conflict,
        -- A response with no event has no think block, run-on or candidate to look for again.
        head <> '' or option_labels is not null or contains(response, chr(13)) as has_event,
        if(is_settled, null, response) as response,
        if(is_settled, null, options) as options,
        if(is_settled, null, question) as question,
        n_options,
        option_labels,
        finish_reason
    from checked
),

settled as (
    select
        row_id,
        letter as answer,
        if(starts_with(statement, '\'), 'boxed', 'stated') as rule,
        statement as matched,
        conflict
    from triaged
    where statement is not null
),

-- The rest are read in full, starting from the text that counts.
cleaned as (
    select
        * exclude (statement, letter, conflict, response),
        contains(response, chr(13) || chr(10)) as has_crlf,
        if(
            has_crlf or contains(response, chr(1)),
            replace(replace(response, chr(1), chr(2)), chr(13) || chr(10), chr(10)),
            response
        ) as text
    from triaged
    -- With no event, only an option's text could be read.
    where response is not null and (has_event or options is not null)
),

widths as (
    select *, case when has_event and strlen(text) > length(text) then regexp_matches(text, wide_pattern()) end as is_wide
    from cleaned
),

-- Few responses hold wide characters. Those that do keep their own spelling, to quote from.
narrowed as (
    select
        * replace (
            if(is_wide, narrow_text(text), text) as text,
            if(is_wide, list_transform(options, lambda option: narrow_text(option)), options) as options,
            if(is_wide, narrow_text(question), question) as question
        ),
        if(is_wide, text, null) as wide_text
    from widths
),

spoken as (
    select * replace (if(has_event, without_thinking(text, finish_reason), text) as text)
    from narrowed
),

on_topic as (
    select * replace (mcq_before_invented_question(text, question) as text)
    from spoken
),

texts as materialized (
    select
        row_id, options, n_options, option_labels, finish_reason, has_crlf, wide_text, has_event,
        if(has_event, mcq_before_run_on(text), text) as text
    from on_topic
),

-- RE2 cannot look around a match, so cut the text after each candidate: the piece that it ends is
-- its `lead_up`, and the next piece is its `trail`.
cut as (
    select
        row_id,
        options,
        n_options,
        option_labels,
        string_split(
            case
                when option_labels is null then regexp_replace(text, mcq_candidate('[A-Za-z]'), '\0' || chr(1), 'g')
                else regexp_replace(text, mcq_candidate(mcq_label()), '\0' || chr(1), 'g')
            end,
            chr(1)
        ) as pieces
    from texts
    where has_event
),

pieces_of_text as (
    select
        * exclude (pieces),
        unnest(range(1, len(pieces))) as place,
        unnest(pieces[:-2]) as lead_up,
        unnest(pieces[2:]) as trail
    from cut
),

phrased as (
    select *, mcq_phrase(lead_up, place, trail) as phrase
    from pieces_of_text
),

labelled as (
    select * exclude (phrase), phrase.rule as rule, phrase.text as phrase, mcq_label_of(phrase.rule, phrase.text) as label
    from phrased
),

slotted as (
    select *, mcq_slot(label, option_labels, n_options) as slot
    from labelled
),

-- A hedge, or a letter past the last option, commits to no option.
commitments as (
    select
        row_id,
        place,
        rule,
        trail,
        trim(phrase, ' :' || chr(10)) || regexp_extract(trail, '^[)\]}]*') as matched,
        if(rule <> 'endorsed' and mcq_is_hedged(mcq_mask_option(trail, options[slot])), null, slot) as slot,
        mcq_is_remark(rule, lead_up, trail) as is_remark,
        not is_remark and mcq_is_firm(rule, lead_up) as is_firm,
        case when rule = 'opening' then mcq_ends_its_line(trail, options[slot]) else false end as is_headline,
        lead_up
    from slotted
    where mcq_commits(rule, lead_up, phrase, label, trail, slot, options)
),

sequenced as (
    select
        *,
        lag(if(is_firm, slot, null)) over in_order as previous_answer,
        lag(place) over in_order = place - 1 as is_adjacent,
        count(slot) filter (is_firm or is_headline) over earlier > 0 as is_answered,
        count(slot) filter (not is_remark) over earlier > 0 as is_committed
    from commitments
    window
        in_order as (partition by row_id order by place),
        earlier as (partition by row_id order by place rows between unbounded preceding and 1 preceding)
),

-- After a firm answer, or a first line that is only an option, just a firm answer, a correction or "the
-- closest option" is heard. A side remark displaces nothing.
heard as (
    select
        * exclude (lead_up),
        if(is_answered, regexp_matches(lead_up, mcq_correction()), false) as is_corrected,
        if(is_firm and is_adjacent and previous_answer is not null, mcq_is_bare_restart(lead_up), false) as is_restart
    from sequenced
    where not (is_remark and is_committed) and (
        is_firm or not is_answered or is_corrected
        or regexp_matches(lead_up, '[Tt]he (?:closest|nearest) (?:option|choice|match)\b[^.\n]*$')
    )
),

-- Once a response restarts with another letter, only a correction counts.
judged as (
    select
        *,
        is_corrected or not bool_or(is_restart and slot is distinct from previous_answer)
            over (partition by row_id order by place) as counts
    from heard
),

last_commitments as (
    select
        row_id,
        unnest(
            arg_max({'slot': slot, 'rule': rule, 'matched': matched, 'trail': trail, 'is_firm': is_firm}, place)
                filter (counts)
        ),
        min(slot) as lowest_slot,
        max(slot) as highest_slot,
        -- "A is correct. B is correct." judges statements, and chooses neither.
        bool_and(rule = 'endorsed') and min(slot) filter (not is_remark) <> max(slot) filter (not is_remark) as endorses_several
    from judged
    group by row_id
),

-- What follows the last commitment may still name an option by its text, or withdraw the choice.
remainders as materialized (
    select
        texts.row_id,
        texts.finish_reason,
        texts.has_crlf,
        texts.wide_text,
        last_commitments.* exclude (row_id, trail),
        case
            when slot is null then text
            when not is_firm then trail
            when regexp_matches(trail, mcq_correction()) then trail
        end as remainder,
        if(remainder is null, null, texts.options) as options
    from texts
    left join last_commitments on texts.row_id = last_commitments.row_id
),

worded as (
    select row_id, options, remainder, finish_reason, rule is null as is_uncommitted, mcq_stated_words(remainder) as words
    from remainders
    where options is not null
),

wordings as (
    select
        row_id,
        options,
        list_max(list_transform(options, lambda option: strlen(option))) as longest_option,
        if(words is null, 'closing_words', 'option_text') as rule,
        case
            when words is not null then mcq_stated_wordings(words)
            when is_uncommitted then mcq_closing_wordings(remainder, finish_reason)
            else []
        end || if(is_uncommitted, [mcq_last_box(remainder), mcq_closest_words(remainder)], []) as wordings
    from worded
),

-- Wording far longer than every option names none, and is not worth making plain.
likely_wordings as (
    select row_id, rule, options, wording, preference
    from (select *, unnest(wordings) as wording, unnest(range(len(wordings))) as preference from wordings)
    where strlen(wording) between 1 and 2 * longest_option + 30
),

plain_wordings as (
    select
        *,
        mcq_plain(wording) as plain_wording,
        regexp_extract(plain_wording, mcq_quantity(), ['number', 'unit']) as quantity,
        list_transform(options, lambda option: mcq_plain(option)) as plain_options
    from likely_wordings
),

named as (
    select
        row_id,
        arg_min({'slot': slot, 'rule': rule, 'matched': regexp_replace(wording, '^\s+|[.\s]+$', '', 'g')}, preference)
            filter (slot is not null) as reading
    from (select *, mcq_named_slot(wording, plain_wording, quantity, options, plain_options) as slot from plain_wordings)
    group by row_id
),

-- Failing that, a finished response may speak of just one option, and put it forward.
mentions as materialized (
    select
        row_id,
        remainder,
        lower(remainder) as lower_text,
        list_transform(options, lambda option: lower(trim(option, '. '))) as lower_options
    from remainders
    where rule is null and options is not null and finish_reason is distinct from 'length'
        and (strlen(remainder) < 80 or regexp_matches(remainder, '[.!?][*"]*\s*$'))
),

masked_mentions as materialized (
    select *, replace(lower_text, lower_options[slot], chr(1)) as masked
    from (select *, mcq_longest_named(lower_text, lower_options) as slot from mentions)
),

only_named as (
    select
        row_id,
        {
            'slot': slot,
            'rule': 'only_named',
            'matched': substring(remainder, instr(lower_text, lower_options[slot]), length(lower_options[slot]))
        } as reading
    from masked_mentions
    where mcq_puts_forward(masked) and mcq_longest_named(masked, lower_options) is null
),

-- Or it may cite just one letter in passing.
citations as (
    select
        remainders.*,
        named.reading as named,
        only_named.reading as only_named,
        case
            when rule is null and options is not null and finish_reason is distinct from 'length' then mcq_only_cited(remainder)
        end as citation,
        ascii(rtrim(citation, ')')[-1]) - 64 as cited_slot
    from remainders
    left join named on remainders.row_id = named.row_id
    left join only_named on remainders.row_id = only_named.row_id
),

read_in_full as (
    select
        row_id,
        has_crlf,
        wide_text,
        case
            when named.slot is not null and named.slot is distinct from slot then named
            when citation is not null then if(
                mcq_supports_citation(remainder, options[cited_slot]),
                {'slot': cited_slot, 'rule': 'only_cited', 'matched': citation},
                null
            )
            when slot is null then only_named
            when named is null and (endorses_several or regexp_matches(remainder, mcq_no_option())) then null
            else {'slot': slot, 'rule': rule, 'matched': matched}
        end as reading,
        coalesce(least(lowest_slot, named.slot) <> greatest(highest_slot, named.slot), false) as conflict
    from citations
),

quoted as (
    select
        *,
        if(
            wide_text is null,
            reading.matched,
            substring(wide_text, instr(narrow_text(wide_text), reading.matched), length(reading.matched))
        ) as matched
    from read_in_full
)

select row_id, answer, rule, matched, conflict
from settled
union all
select
    row_id,
    chr(64 + reading.slot::integer) as answer,
    reading.rule,
    -- Line endings were changed, and may have been mixed: only one line can be quoted as it stood.
    if(has_crlf, split_part(rtrim(matched, chr(10)), chr(10), -1), matched) as matched,
    conflict
from quoted
