-- One row per generation whose id is in the list $1, in that order, with its texts and its reading.
with wanted as materialized (
    select unnest($1::bigint[]) as row_id
)

select
    listed_rows.* exclude (outcome, asked, place),
    question, options, n_options, option_labels, response, option_logprobs, finish_reason,
    if(answer is null, null, matched) as matched,
    sample_id_of(listed_rows.dataset, listed_rows.item, listed_rows.arm, listed_rows.variant, listed_rows.seed, response) as sample_id
from (from listed_rows semi join wanted using (row_id)) as listed_rows
join (from generations semi join wanted using (row_id)) as generations using (row_id)
left join (select row_id, matched from parsed semi join wanted using (row_id)) using (row_id)
order by list_position($1::bigint[], row_id)
