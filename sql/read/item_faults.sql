-- One row per item of the archive being read. `fault` says why it cannot be used, and `is_first` is false of a repeat.
create or replace macro item_faults(check_golds) as table
with numbered as (
    select rowid as row_id, *, hash(kind, category, cluster, question, options, gold, aliases) as content
    from listed_items
)

select
    *,
    row_id = first(row_id) over same_id as is_first,
    case
        when content <> first(content) over same_id then 'item ''' || item || ''' differs from an earlier one of that id'
        when kind not in ('mcq', 'math', 'qa') then 'kind ''' || kind || ''' is not mcq, math or qa'
        when check_golds and kind = 'mcq'
            and not (strlen(gold) = 1 and ascii(gold) - 64 between 1 and least(26, coalesce(len(options), 0)))
            then 'gold ''' || gold || ''' is not the letter of one of its options'
    end as fault
from numbered
window same_id as (partition by dataset, item order by row_id)
