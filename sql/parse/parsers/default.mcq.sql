-- One row per response that chooses an option: its winning candidate. The rules and vetoes are in ../mcq.
-- version: 3

-- Most responses make one plain statement and stop, and one scan settles those. It ends at that statement, or
-- at the first thing that any rule, thinking or run-on could match. The `head` is empty if there is none.
with heads as (
    select *, mcq_head(rest) as head
    from (select *, after_first_thought(response) as rest from responses)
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
            when strlen(head) = strlen(rest) then statement
            -- The head stops at run-on, which must not turn out to lie within thinking.
            when not regexp_matches(ending, run_on_pattern() || '$') then null
            when not regexp_matches(rest, thinking_end_pattern()) then statement
        end as settled,
        letter,
        head <> '' or options is not null or option_labels is not null or contains(rest, chr(13)) as may_answer,
        response, options, question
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

select row_id, letter as answer, if(starts_with(settled, '\'), 'boxed', 'stated') as rule, settled as matched, false as conflict
from triaged
where settled is not null
union all
select row_id, answer, rule, substring(response, start + 1, stop - start), conflict
from read_in_full
join unsettled using (row_id)
where answer is not null
