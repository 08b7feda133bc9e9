-- One row per row of the relation `source(row_id, gold, aliases)`, with the answers that it accepts: in normal
-- form, and with punctuation read as a space. A gold that is empty, or says so in words, means there is none.
create macro qa_accepted(source) as table
with gold_sets as materialized (
    select min(row_id) as set_id, list(row_id) as row_ids, gold, aliases
    from query_table(source)
    group by gold, aliases
),

spellings as materialized (
    select set_id, unnest(list_prepend(gold, coalesce(aliases, []))) as spelling from gold_sets
    union all
    select set_id, 'unanswerable' from gold_sets where trim(gold) = '' or regexp_matches(gold, qa_abstention())
),

normalised as (
    select
        set_id,
        list(distinct qa_normal(spelling)) as accepted,
        list(distinct qa_without_articles(qa_without_punctuation(spelling, ' '))) as accepted_spaced
    from spellings
    where trim(spelling) <> ''
    group by set_id
)

select unnest(row_ids) as row_id, accepted, accepted_spaced
from gold_sets
join normalised using (set_id)
