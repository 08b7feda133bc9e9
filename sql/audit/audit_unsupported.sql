-- One row per parser and answer of its that has no support in the text: the default parser does not read
-- it there, and the response nowhere cites its letter or quotes its text. A mention in passing counts as
-- support, so these rows are a floor. Rows scored by likelihood have no text to judge.
create or replace table audit_unsupported as
with unconfirmed as (
    select theirs.parser, theirs.row_id, theirs.kind, theirs.answer, theirs.choice
    from audit_readings as theirs
    join audit_readings as ours on ours.row_id = theirs.row_id and ours.parser = 'default'
    left join audit_answer_verdicts on a = least(theirs.choice, ours.choice) and b = greatest(theirs.choice, ours.choice)
    where theirs.answer is not null and not audit_same(theirs.kind, theirs.choice, ours.choice, verdict)
),

with_text as materialized (
    select unconfirmed.*, coalesce(response, '') as response, options, option_labels
    from unconfirmed
    join generations using (row_id)
    where response is not null or option_logprobs is null
)

select parser, row_id
from with_text
where not case
    when kind <> 'mcq' then audit_quotes(response, answer)
    else list_contains(audit_cited_letters(response), answer)
        or audit_quotes(response, options[ascii(answer) - 64])
        or audit_quotes(response, option_labels[ascii(answer) - 64])
end
