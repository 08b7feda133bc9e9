-- One row per response, read as the SCORE tasks of lm-evaluation-harness 0.4.13 read it.
-- The answer may be any string, even an empty one.
-- version: 1
-- grades: by letter
with cued as (
    select row_id, response, option_labels, contains(lower(response), 'the best answer is') as has_cue
    from responses
    where response is not null
),

first_words as (
    select
        row_id,
        response,
        option_labels,
        has_cue,
        split_part(split_part(split_part(lower(response), 'the best answer is ', -1), chr(10), 1), ' ', 1) as word
    from cued
),

predictions as (
    select *, upper(if(has_cue, regexp_replace(word, '[^a-zA-Z0-9]', '', 'g'), response)) as prediction
    from first_words
)

-- Under a template with numerals, it turns any of the first ten into a letter, shown or not.
select
    row_id,
    coalesce(
        chr(64 + case option_labels[1]
            when '1' then list_position(['1', '2', '3', '4', '5', '6', '7', '8', '9', '10'], prediction)
            when 'I' then list_position(['I', 'II', 'III', 'IV', 'V', 'VI', 'VII', 'VIII', 'IX', 'X'], prediction)
        end),
        prediction
    ) as answer,
    if(has_cue, 'best_answer_is', 'whole_text') as rule,
    -- The word was lower-cased: show it as the response wrote it.
    if(has_cue, regexp_extract_all(response, '(?i)the best answer is[ ]?[^ \n]*')[-1], response) as matched,
    false as conflict
from predictions
