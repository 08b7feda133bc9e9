-- One row per generation in the list $1: what was asked, what was written, and how it was read.
-- A verdict of "wrong" with no answer beside it is no failure of the parser.
with wanted as (
    select unnest($1::bigint[]) as row_id
)

select
    row_id, run, dataset, item, arm, variant, seed, kind,
    question, options, gold, gold_choice, answer, matched, response,
    if(parser_graded and status = 'unparsed', 'wrong', status) as status
from (select row_id, gold_choice, answer, status, parser_graded from graded semi join wanted using (row_id))
join (from generations semi join wanted using (row_id)) using (row_id)
left join (select row_id, matched from parsed semi join wanted using (row_id)) using (row_id)
