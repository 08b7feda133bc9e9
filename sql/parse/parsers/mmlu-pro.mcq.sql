-- One row per response that holds the first pattern of the MMLU-Pro benchmark: the first
-- "answer is X" or "answer is (X)", case-sensitive. Its faults are kept: "answer is Argon" reads as A.
-- version: 1
-- grades: by letter
with found as (
    select row_id, regexp_extract(response, 'answer is \(?[A-J]\)?') as matched
    from responses
)

select
    row_id,
    regexp_extract(matched, '[A-J]') as answer,
    'first_answer_is' as rule,
    matched,
    false as conflict
from found
where matched <> ''
