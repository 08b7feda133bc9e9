-- One row per run and dataset: the shares of its responses in which the parser found no answer, and why.
-- Where the source gave verdicts and no answers, those shares are null. So is `cut_off` where nothing tells.
create or replace view parser_health as
with shares as (
    select
        run, dataset,
        count(*) as responses,
        not (bool_or(parser_graded) and count(answer) = 0) as has_answers,
        count(cause) / count(*) as unparsed,
        count(*) filter (cause = 'truncated') / count(*) as cut_off,
        count(*) filter (cause = 'empty') / count(*) as empty,
        count(*) filter (cause = 'refused') / count(*) as refused,
        count(*) filter (cause = 'unknown') / count(*) as other,
        count(distinct item) filter (never_parsed) as never_parsed,
        count(*) filter (conflict) / count(*) as conflicts,
        avg(truncated::integer) as truncated
    from graded
    left join (select row_id, cause, never_parsed from unread_rows) using (row_id)
    group by run, dataset
),

commonest_rules as (
    select run, dataset, rule, count(*) as uses
    from graded
    where rule is not null
    group by run, dataset, rule
    qualify row_number() over (partition by run, dataset order by count(*) desc, rule) = 1
)

select
    run, dataset, responses,
    if(has_answers, unparsed, null) as unparsed,
    if(has_answers and (truncated is not null or cut_off > 0), cut_off, null) as cut_off,
    if(has_answers, empty, null) as empty,
    if(has_answers, refused, null) as refused,
    if(has_answers, other, null) as other,
    if(has_answers, never_parsed, null) as never_parsed,
    conflicts, truncated,
    rule,
    uses / responses as rule_share
from shares
left join commonest_rules using (run, dataset)
