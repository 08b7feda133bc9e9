-- Keeps what the current parser read, under the name $1 and the place $2. A dataset is left out unless the
-- parser reads some of it: $3 lists its kinds, and `logged` needs a source that logged.
insert into audit_readings by name
with arms as (
    select run, dataset, arm, bool_or(parser_graded) and count(answer) = 0 as verdict_only
    from graded
    group by run, dataset, arm
),

within_reach as (
    select distinct run, dataset
    from graded
    left join audit_logged_runs as logging using (run, dataset)
    where list_contains($3::varchar[], kind) and ($1 <> 'logged' or logging.run is not null)
)

select
    $1 as parser,
    $2 as place,
    row_id, run, dataset, kind, answer, choice, correct, status, rule, conflict, verdict_only,
    if(answer is null, null, matched) as matched,
    if(verdict_only, null, cause) as cause,
    if(verdict_only, null, ending) as ending
from graded
join within_reach using (run, dataset)
join arms using (run, dataset, arm)
left join (select row_id, matched from parsed) using (row_id)
left join unparsed_rows using (row_id)
