-- A short answer as it is compared, after SQuAD's normalisation (Rajpurkar et al., arXiv 1606.05250).

-- Lower-case words with `filler` in place of punctuation. A decimal point and a minus sign stay, so that
-- 3.5 is not 35. Commas within a number always go, and so does the `.0` that pandas puts after a year.
create macro qa_without_punctuation(phrase, filler) as
    lower(nfc_normalize(phrase))
        .regexp_replace('(\d),(\d\d)', '\1\2', 'g')
        .regexp_replace('((?:^|[^\d.])\d+)\.00?(\.?(?:$|[^\d.]))', '\1\2', 'g')
        .regexp_replace('(^|[\d\s])\.(\d)', '\1' || chr(1) || '\2', 'g')
        .regexp_replace('(^|\s)[-−](\d)', '\1' || chr(2) || '\2', 'g')
        .regexp_replace('[[:punct:]\pP]', filler, 'g')
        .replace(chr(1), '.')
        .replace(chr(2), '-')
        .regexp_replace('[\s\pZ]+', ' ', 'g')
        .trim();

-- Words without a, an and the, unless they are all there is: the answer to "which vitamin?" may be A.
create macro qa_without_articles(words) as
    coalesce(
        nullif(trim(regexp_replace(' ' || words || ' ', ' (?:(?:a|an|the) )+', ' ', 'g')), ''),
        nullif(words, '')
    );

-- An answer of punctuation alone, such as "%", stands for itself.
create macro qa_normal(phrase) as
    coalesce(qa_without_articles(qa_without_punctuation(phrase, '')), nullif(trim(phrase), ''));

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
    select set_id, 'unanswerable' from gold_sets where trim(gold) = '' or regexp_matches(gold, qa_abstention_pattern())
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
join normalised using (set_id);

-- One row per response that holds an accepted answer as whole words, and does not abstain. `source` has
-- the columns of qa_accepted, `response`, `finish_reason`, and the answer that was read in it as `normal`.
-- Punctuation is read both ways: "U.S." holds "US", and "Paris-based" holds "Paris".
create macro qa_contains(source) as table
with unsettled as materialized (
    select row_id, accepted, accepted_spaced, qa_own_text(without_thinking(response, finish_reason)) as text
    from query_table(source)
    where not list_contains(accepted, normal) and not list_contains(list_append(accepted, normal), 'unanswerable')
),

searched as materialized (
    select
        *,
        ' ' || qa_normal(regexp_replace(text, qa_token_pattern(), ' ', 'g')) || ' ' as joined,
        ' ' || qa_without_articles(qa_without_punctuation(text, ' ')) || ' ' as spaced
    from unsettled
)

select row_id
from searched
where len(list_filter(accepted, lambda wanted: contains(joined, ' ' || wanted || ' '))) > 0
    or len(list_filter(accepted_spaced, lambda wanted: contains(spaced, ' ' || wanted || ' '))) > 0

union all

select row_id from query_table(source) where list_contains(accepted, normal);
