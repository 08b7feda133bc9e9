-- One row per run and dataset whose source logged answers or verdicts, with the parser that imitates
-- that source, where we have one.
create or replace table audit_logged_runs as
select
    run,
    dataset,
    case
        when bool_or(kind = 'mcq' and contains(prompt, 'best answer is')) then 'lm-eval'
        when dataset = 'mmlu_pro' and count(response) > 0 then 'mmlu-pro'
    end as own_parser
from staged_rows
group by run, dataset
having count(logged_answer) + count(logged_correct) > 0
