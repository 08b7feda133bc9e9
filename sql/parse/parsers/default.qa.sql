-- One row per response that holds a short answer, or says that the question has none.
-- version: 2
with asked as (
    select row_id, after_first_thought(response) as response from responses
)

select row_id, answer, rule, matched, conflict
from qa_short_answers(asked)
