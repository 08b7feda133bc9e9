-- One row per result: a digest of its items' ids, questions and golds, the same in any order of rows, on any
-- machine and with any parser.
create or replace view result_fingerprints as
with entries as (
    select
        result_id,
        md5(item) || coalesce(question_key, '?') || coalesce(gold_key, gold_letter, '?') as entry
    from result_items
    left join item_identities using (run, dataset, arm, item)
)

select result_id, left(md5(string_agg(entry, ' ' order by entry)), 16) as item_fingerprint
from entries
group by result_id
