-- One row per response that says "answer is X" or "Answer: X" (the last counts), or is a bare letter.
-- version: 1
with found as (
    select
        row_id,
        n_options,
        regexp_extract_all(response, '(?i:answer(?: is|:)) \(?[A-Z]\b\)?')[-1] as stated,
        regexp_extract(response, '^\s*\(?[A-Z][.)]?\s*$') as bare
    from responses
),

lettered as (
    select
        row_id,
        n_options,
        regexp_extract(coalesce(stated, bare), '([A-Z])\W*$', 1) as answer,
        if(stated is null, 'bare_letter', 'answer_is') as rule,
        coalesce(stated, bare) as matched
    from found
)

select row_id, answer, rule, matched, false as conflict
from lettered
where ascii(answer) - 64 between 1 and coalesce(n_options, 26)
