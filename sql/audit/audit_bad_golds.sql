-- One row per generation that was set aside because its gold cannot be graded against.
create table audit_bad_golds as
select row_id, run, dataset, item, fault
from row_faults
join staged_rows on staged_rows.rowid = row_id
where starts_with(fault, 'gold ')
