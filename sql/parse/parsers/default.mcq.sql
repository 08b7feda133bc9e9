-- One row per response that chooses an option, read as a careful person would read it.
-- docs/parsing-choices.md gives the rules in words; the patterns are in ../mcq.
-- version: 1

-- Most responses make one plain statement and stop. One scan finds those, and settles them.
with heads as (
    select *, mcq_up_to_first_event(response) as head
    from responses
),

rests as (
    select *, decode(encode(response)[strlen(head) + 1:]) as rest
    from heads
),

statements as (
    select *, mcq_plain_statement(head, rest) as statement
    from rests
),

checked as (
    select *, coalesce(option_labels is null and mcq_letter_slot(statement[-1], n_options) > 0, false) as is_settled
    from statements
),

triaged as materialized (
    select
        row_id,
        if(is_settled, statement, null) as statement,
        regexp_extract(rest, '^[)}]') as closer,
        is_settled and mcq_restarts_differently(rest, statement[-1]) as conflict,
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
        statement[-1] as answer,
        if(starts_with(statement, '\'), 'boxed', 'stated') as rule,
        statement || closer as matched,
        conflict
    from triaged
    where statement is not null
),

-- The rest are read in full, starting from the text that counts.
spoken as (
    select * exclude (statement, closer, conflict) replace (mcq_without_thinking(replace(replace(response, chr(1), ' '), chr(13), '')) as response)
    from triaged
    where response is not null
),

on_topic as (
    select * replace (mcq_before_invented_question(response, question) as response)
    from spoken
),

texts as materialized (
    select row_id, options, n_options, option_labels, finish_reason, mcq_before_run_on(response) as text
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
),

candidates as (
    select
        * exclude (pieces),
        unnest(range(1, len(pieces))) as place,
        unnest(pieces[:-2]) as lead_up,
        unnest(pieces[2:]) as trail
    from cut
),

phrased as (
    select *, mcq_phrase(lead_up, place, trail) as phrase
    from candidates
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
        phrase || regexp_extract(trail, '^[)\]}]*') as matched,
        if(rule <> 'endorsed' and mcq_is_hedged(trail) and not mcq_quotes_option(trail, options[slot]), null, slot) as slot,
        rule in ('stated', 'boxed') as is_firm,
        lead_up
    from slotted
    where mcq_commits(rule, lead_up, phrase, label, trail, slot, options)
),

sequenced as (
    select
        *,
        lag(if(is_firm, slot, null)) over in_order as previous_answer,
        lag(place) over in_order = place - 1 as is_adjacent,
        count(slot) filter (is_firm) over (in_order rows between unbounded preceding and 1 preceding) > 0 as is_answered
    from commitments
    window in_order as (partition by row_id order by place)
),

-- After a firm answer, only another firm one or a correction is heard.
heard as (
    select
        * exclude (lead_up),
        case when is_answered then regexp_matches(lead_up, mcq_correction()) else false end as is_corrected,
        case when is_firm and is_adjacent and previous_answer is not null then mcq_is_bare_restart(lead_up) else false end as is_restart
    from sequenced
    where is_firm or not is_answered or is_corrected
),

-- Once a response restarts with another letter, only a correction counts.
judged as (
    select
        *,
        is_corrected or not bool_or(is_restart and slot is distinct from previous_answer) over (partition by row_id order by place) as counts
    from heard
),

last_commitments as (
    select
        row_id,
        unnest(arg_max({'slot': slot, 'rule': rule, 'matched': matched, 'trail': trail, 'is_firm': is_firm}, place) filter (counts)),
        min(slot) as lowest_slot,
        max(slot) as highest_slot,
        -- "A is correct. B is correct." judges statements, and chooses neither.
        bool_and(rule = 'endorsed') and min(slot) <> max(slot) as endorses_several
    from judged
    group by row_id
),

-- What follows the last commitment may still name an option by its text, or withdraw the choice.
remainders as (
    select
        texts.row_id,
        texts.options,
        texts.finish_reason,
        last_commitments.* exclude (row_id, trail),
        case
            when slot is null then text
            when not is_firm then trail
            when regexp_matches(trail, mcq_correction()) then trail
        end as remainder
    from texts
    left join last_commitments on texts.row_id = last_commitments.row_id
),

worded as (
    select *, mcq_wording(if(options is null, null, remainder), rule is null, finish_reason) as wording
    from remainders
),

plain as (
    select
        *,
        mcq_plain(wording.text) as plain_wording,
        list_transform(if(wording.text <> '', options, null), lambda option: mcq_plain(option)) as plain_options
    from worded
),

named as (
    select *, mcq_named_slot(plain_wording, plain_options, options) as named_slot, if(rule is null, mcq_cited_label(remainder), null) as cited
    from plain
),

read_in_full as (
    select
        row_id,
        case
            when named_slot is not null and named_slot is distinct from slot
                then {'slot': named_slot, 'rule': wording.rule, 'matched': wording.text}
            when rule is null then mcq_only_cited(cited, remainder, options)
            when named_slot is null and (slot is null or endorses_several or regexp_matches(remainder, mcq_no_option())) then null
            else {'slot': slot, 'rule': rule, 'matched': matched}
        end as reading,
        coalesce(least(lowest_slot, named_slot) <> greatest(highest_slot, named_slot), false) as conflict
    from named
)

select row_id, answer, rule, matched, conflict
from settled
union all
select row_id, chr(64 + reading.slot::integer), reading.rule, reading.matched, conflict
from read_in_full
