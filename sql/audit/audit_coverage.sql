-- One row per run, dataset and parser that gives answers: how many responses it left unparsed, and why.
create or replace view audit_coverage as
select
    run,
    dataset,
    parser,
    count(*) as generations,
    count(cause) as unparsed,
    count(*) filter (cause = 'truncated') as truncated,
    count(*) filter (cause = 'empty') as empty,
    count(*) filter (cause = 'refused') as refused,
    count(*) filter (cause = 'unknown') as unknown,
    count(*) filter (cause = 'unknown' and finish_reason is null and regexp_matches(ending, '[\pL#,=+\\-]$'))
        as unknown_mid_sentence,
    count(*) filter (conflict) as conflicts,
    count(baseless.row_id) as unsupported,
    count(baseless.row_id) filter (correct) as unsupported_correct
from audit_readings
join (select row_id, finish_reason from generations) using (row_id)
left join audit_unsupported as baseless using (parser, row_id)
where place is not null and not verdict_only
group by run, dataset, parser, place
order by run, dataset, place
