-- One row per response that chooses an option: its winning candidate. In ../mcq, read mcq_rules.sql and
-- mcq_vetoes.sql, and then mcq_candidates.sql, which applies them to the text that ../ignored_text.sql leaves.
-- mcq_options.sql finds the option that is meant. mcq_patterns.sql and mcq_shortcut.sql are only there for speed.
-- version: 3

-- Most responses make one plain statement and stop, and one scan settles those. It ends at that statement, or
-- at the first thing that any rule, thinking or run-on could match. The `head` is empty if there is none.
with heads as (
    select *, mcq_head(rest) as head
    from (select *, after_replay(after_first_thought(response)) as rest from responses)
),

endings as (
    select *, regexp_extract(head, '(?:' || supposition_pattern() || '(?:answer(?: is|:)\W*)?)?' || mcq_plain_ending() || '$') as ending
    from heads
),

triaged as materialized (
    select
        row_id, n_options, option_labels, finish_reason,
        case
            when option_labels is not null or is_unmarked_thinking(rest, finish_reason) then null
            when mcq_letter_slot(letter, n_options) is null then null
            when not mcq_is_latin(head) then null
            when strlen(head) = strlen(rest) then statement
            -- The head stops at run-on, which must not turn out to lie within thinking.
            when not regexp_matches(ending, run_on_pattern() || '$') then null
            when strlen(without_thinking(rest, finish_reason)) = strlen(rest) then statement
        end as settled,
        letter,
        regexp_extract(ending, '\sThe answer is \(?[A-J]\)?\.\s*$').rtrim(E'). \t\r\n')[-1] as restarted,
        if(head <> '' or options is not null or option_labels is not null, true, contains(rest, chr(13)) or not mcq_is_latin(rest))
            as may_answer,
        if(settled is null, response, null) as response,
        if(settled is null, options, null) as options,
        if(settled is null, question, null) as question
    from (
        select *, regexp_extract(statement, '[A-Z][)}]?$')[1] as letter
        from (select *, regexp_extract(ending, '^' || mcq_plain_statement()) as statement from endings)
    )
),

unsettled as (
    from triaged where settled is null and may_answer
),

read_in_full as (
    select
        row_id,
        unnest(any_value({'answer': answer, 'rule': rule, 'start': start, 'stop': stop}) filter (won)),
        min(answer) <> max(answer) as conflict
    from mcq_candidates(unsettled)
    where veto is null or veto = 'restart'
    group by row_id
)

select
    row_id, letter as answer, if(starts_with(settled, '\'), 'boxed', 'stated') as rule, settled as matched,
    restarted <> letter and mcq_letter_slot(restarted, n_options) is not null as conflict
from triaged
where settled is not null
union all
select row_id, answer, rule, substring(response, start + 1, stop - start), conflict
from read_in_full
join unsettled using (row_id)
where answer is not null
