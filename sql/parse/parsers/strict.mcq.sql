-- One row per response, read by its last "answer is X" or "Answer: X", or as a bare letter.
-- It knows nothing of think blocks or run-on: it shows what a plain harness would see.
-- version: 1
with statements as (
    select
        row_id,
        n_options,
        -- The capital is in parentheses or ends its clause.
        '(?i:answer)(?: is:?|:) (?:\([A-Z]\)|[A-Z](?:[.:)!](?:\s|$)|\r?\n|$))' as statement,
        -- Most responses end on their statement, and a pattern anchored there never reads the rest.
        regexp_extract(response, '(?:' || statement || '|^\s*(?:[A-Z][.)]?|\([A-Z]\)))\.?\s*$') as ending,
        case when ending = '' then regexp_extract_all(response, statement)[-1] else ending end as matched
    from responses
),

lettered as (
    select row_id, n_options, matched, chr(ascii(regexp_extract(matched, '[A-Z][^A-Z]*$'))) as letter
    from statements
),

checked as (
    select row_id, matched, if(mcq_letter_slot(letter, n_options) is null, null, letter) as answer
    from lettered
)

select
    row_id,
    answer,
    case when answer is null then null when contains(matched, 'w') or contains(matched, 'W') then 'stated' else 'bare_letter' end as rule,
    if(answer is null, null, matched) as matched,
    false as conflict
from checked
