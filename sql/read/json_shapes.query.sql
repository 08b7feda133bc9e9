-- One row per shape of record in the JSONL file $1: its keys, and the types at the JSON pointers $2.
select distinct json_keys(json) as keys, json_type(json, $2::varchar[]) as types
from read_ndjson_objects($1, hive_partitioning = false, maximum_object_size = $3)
limit $4
