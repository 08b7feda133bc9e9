-- One row per staged row, item or condition that this session never counts: a bad row, a repeat, or what its
-- command did not ask for. `row_id` is a rowid of the table named in `staged`.
create table set_aside (staged enum('staged_rows', 'staged_items', 'staged_conditions'), row_id bigint)
