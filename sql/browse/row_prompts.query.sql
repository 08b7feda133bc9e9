-- One row per generation whose id is in the list $1 and whose prompt is known.
select row_id, prompt from prompts where row_id in (select unnest($1::bigint[]))
