-- One row per staged row that is not set aside, whatever runs are being compared.
create or replace view usable_rows as
select rowid as row_id, *
from staged_rows
where rowid not in (select row_id from set_aside where staged = 'staged_rows')
