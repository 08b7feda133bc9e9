-- One row per run, dataset, parser and rule that found an answer.
create or replace view audit_rules as
select run, dataset, parser, rule, count(*) as answers, count(*) filter (correct) as correct
from audit_readings
where place is not null and answer is not null
group by run, dataset, parser, place, rule
order by run, dataset, place, answers desc, rule
