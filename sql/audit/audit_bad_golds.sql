-- One row per generation that was set aside because its gold cannot be graded against.
-- An archive's item that has no generations yet has one row, without a row_id.
create table audit_bad_golds as
select row_id, run, dataset, item, fault
from row_faults
join staged_rows on staged_rows.rowid = row_id
where starts_with(fault, 'gold ')
    -- Not usable_rows: this table must outlast the setting aside of its own rows.
    and row_id not in (select row_id from joined_golds where gold_row is null)

union all

select
    logged.rowid, run, dataset, item,
    if(
        regexp_full_match(listed.gold, '[A-Z]'),
        'gold ' || listed.gold || ' is past the last of ' || coalesce(len(listed.options), 0) || ' options',
        'gold ''' || left(listed.gold, 40) || ''' does not name one option'
    )
from staged_items as listed
left join staged_rows as logged using (run, dataset, item)
where listed.kind = 'mcq'
    and not (regexp_full_match(listed.gold, '[A-Z]') and ascii(listed.gold) - 64 <= coalesce(len(listed.options), 0))
