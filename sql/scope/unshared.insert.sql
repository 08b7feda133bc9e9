-- Puts out of scope all but the chosen runs, with the conditions and items that they share.
insert into out_of_scope
with kept as (
    select row_id, run, dataset, arm, variant, seed
    from sharing_rows
    semi join (from shared_conditions where shared) using (dataset, arm, variant, seed)
    semi join (from shared_items where exclusion is null) using (dataset, arm, item)
)

select 'staged_rows', row_id
from usable_rows
anti join kept_whole using (run, dataset, arm)
anti join kept using (row_id)

union all

select 'staged_conditions', declared.rowid
from staged_conditions as declared
anti join kept_whole using (run, dataset, arm)
anti join kept using (run, dataset, arm, variant, seed)

union all

-- An item that an archive lists is expected only in the arms that kept it.
select 'staged_items', rowid from staged_items
