-- One row per response that holds an answer. It is correct if an accepted answer stands anywhere in it as
-- whole words, unless it abstains. The answer is the default parser's, so gold plays no part in consistency.
-- version: 3
with answered as materialized (
    select found.*, qa_normal(found.answer) as normal, response, finish_reason, accepted, accepted_spaced
    from qa_short_answers(responses) as found
    join responses using (row_id)
    join qa_accepted('responses') using (row_id)
)

select row_id, answer, rule, matched, conflict, row_id in (from qa_contains('answered')) as correct
from answered
