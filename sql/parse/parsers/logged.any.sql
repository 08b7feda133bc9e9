-- One row per response for which the source logged its own answer or verdict.
-- version: 1
-- grades: by letter
select row_id, logged_answer as answer, 'logged' as rule, logged_correct as correct
from responses
where logged_answer is not null or logged_correct is not null
