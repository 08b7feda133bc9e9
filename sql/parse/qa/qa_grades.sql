-- One row per short answer that was read: its normal form, and its exact match, F1 and containment against the
-- best of the accepted answers. An abstention earns no partial credit, nor does an answer where none exists.
create or replace table qa_grades as
with answered as materialized (
    select row_id, gold, aliases, response, finish_reason, qa_normal(parsed.answer) as normal
    from parsed
    join generations using (row_id, kind)
    where kind = 'qa'
),

matched as materialized (
    select * exclude (gold, aliases), list_contains(accepted, normal) as exact
    from answered
    join qa_accepted('answered') using (row_id)
    where normal is not null
),

near_misses as materialized (
    select row_id, wanted, string_split(normal, ' ') as said_words, string_split(wanted, ' ') as wanted_words
    from (select row_id, normal, unnest(accepted) as wanted from matched where not exact)
    where 'unanswerable' not in (normal, wanted) and list_has_any(said_words, wanted_words)
),

-- A word counts as often as both sides hold it.
word_scores as (
    select
        row_id,
        2 * sum(least(
            len(list_filter(said_words, lambda one: one = word)),
            len(list_filter(wanted_words, lambda one: one = word))
        )) / any_value(len(said_words) + len(wanted_words)) as f1
    from (select *, unnest(list_intersect(said_words, wanted_words)) as word from near_misses)
    group by row_id, wanted
)

select
    row_id,
    normal,
    exact,
    coalesce(f1, exact::double) as f1,
    if(response is null, null, row_id in (from qa_contains('matched'))) as contained
from matched
left join (select row_id, max(f1) as f1 from word_scores group by row_id) using (row_id)
