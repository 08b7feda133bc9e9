-- One row per response, read as the SCORE tasks of lm-evaluation-harness 0.4.13 read it.
-- The answer may be any string, even an empty one.
-- version: 1
-- grades: by letter
with cued as (
    select row_id, response, contains(lower(response), 'the best answer is') as has_cue
    from responses
    where response is not null
),

first_words as (
    select
        row_id,
        response,
        has_cue,
        split_part(split_part(split_part(lower(response), 'the best answer is ', -1), chr(10), 1), ' ', 1) as word
    from cued
)

select
    row_id,
    upper(if(has_cue, regexp_replace(word, '[^a-zA-Z0-9]', '', 'g'), response)) as answer,
    if(has_cue, 'best_answer_is', 'whole_text') as rule,
    if(has_cue, word, response) as matched,
    false as conflict
from first_words
