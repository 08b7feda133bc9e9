-- One row per staged row that figures rest on.
create or replace view counted_rows as
select rowid as row_id, *
from staged_rows
where rowid not in (select row_id from out_of_scope where staged = 'staged_rows')
