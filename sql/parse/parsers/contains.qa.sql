-- One row per response that holds an answer. It is correct if an accepted answer stands anywhere in it as
-- whole words, unless it abstains. The answer is the default parser's, so gold plays no part in consistency.
-- version: 1
with asked as (
    select row_id, response from responses
),

-- Punctuation is read both ways: "U.S." holds "US", and "Paris-based" holds "Paris".
searched as (
    select
        row_id, answer, rule, matched, conflict,
        qa_accepted(gold, aliases) as accepted,
        if(rule = 'abstention', answer, qa_visible(response)) as visible,
        ' ' || qa_normal(visible) || ' ' as joined,
        ' ' || qa_without_articles(qa_without_punctuation(visible, ' ')) || ' ' as spaced
    from qa_short_answers(asked)
    join responses using (row_id)
)

select
    row_id, answer, rule, matched, conflict,
    len(list_filter(accepted, lambda wanted:
        qa_normal(wanted) = qa_normal(answer)
        or wanted <> 'unanswerable' and (
            contains(joined, ' ' || qa_normal(wanted) || ' ')
            or contains(spaced, ' ' || qa_without_articles(qa_without_punctuation(wanted, ' ')) || ' ')
        )
    )) > 0 as correct
from searched
