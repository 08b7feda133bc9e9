-- One row per line of the items file of the archive being read, before they are checked.
create or replace table listed_items as
select *, null::integer as source_id, null::bigint as line from staged_items limit 0
