-- One row per kind of question that a usable row or an archive's item has.
create or replace table usable_kinds as
select kind from usable_rows where kind is not null
union
select kind from staged_items where rowid not in (select row_id from set_aside where staged = 'staged_items')
