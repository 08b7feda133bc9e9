-- One row per labelled generation. A null label says that the response gives no answer.
create table audit_labelled (row_id bigint, line bigint, label varchar)
