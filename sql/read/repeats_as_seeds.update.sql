-- Numbers the rows of each item and variant from 1, in the order read, in arms where a key repeats.
-- $1 lists the sources to leave alone.
update staged_rows
set seed = numbered.seed
from (
    select
        row_id,
        row_number() over (partition by run, dataset, item, arm, variant order by seed, row_id) as seed
    from usable_rows
    semi join repeated_rows using (run, dataset, arm)
    where not list_contains($1::integer[], source_id)
) as numbered
where staged_rows.rowid = numbered.row_id
