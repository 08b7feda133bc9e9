-- One row per row of the table that --gold names.
create table staged_golds as
select * exclude (run), null::integer as source_id, null::bigint as line from staged_items limit 0
