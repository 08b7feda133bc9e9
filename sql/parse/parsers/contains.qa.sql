-- One row per response that holds an answer. It is correct if an accepted answer stands anywhere in it as
-- whole words, unless it abstains. The answer is the default parser's, so gold plays no part in consistency.
-- version: 2
with asked as (
    select row_id, response, gold, aliases from responses
),

answered as materialized (
    select row_id, answer, rule, matched, conflict, if(rule = 'abstention', '', qa_visible(response)) as visible
    from qa_short_answers(asked)
    join asked using (row_id)
),

-- Punctuation is read both ways: "U.S." holds "US", and "Paris-based" holds "Paris".
searched as materialized (
    select
        row_id, answer, rule, matched, conflict,
        qa_normal(answer) as normal,
        ' ' || qa_normal(visible) || ' ' as joined,
        ' ' || qa_without_articles(qa_without_punctuation(visible, ' ')) || ' ' as spaced
    from answered
)

select
    row_id, answer, rule, matched, conflict,
    list_contains(accepted, normal) or not list_contains(accepted, 'unanswerable') and len(list_concat(
        list_filter(accepted, lambda wanted: contains(joined, ' ' || wanted || ' ')),
        list_filter(accepted_spaced, lambda wanted: contains(spaced, ' ' || wanted || ' '))
    )) > 0 as correct
from searched
join qa_accepted('asked') using (row_id)
