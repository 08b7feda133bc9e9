-- Settles the rows that have a verdict in place of a gold: their gold is null. Such a task may be of any kind, so
-- one that steady does not know is dropped. Unless it is stated, the kind says only how answers are compared.
update staged_rows
set gold = null
from (
    select run, dataset from staged_rows group by run, dataset having bool_and(coalesce(gold, '') = '')
) as blank
where staged_rows.run = blank.run and staged_rows.dataset = blank.dataset
    and logged_correct is not null and kind is distinct from 'qa';

update staged_rows
set kind = answers.kind
from (
    select
        run,
        dataset,
        case
            when count(logged_answer) = 0 then 'qa'
            when count(option_letter(logged_answer)) = count(logged_answer) then 'mcq'
            when 2 * count(try_cast(logged_answer as double)) > count(logged_answer) then 'math'
            else 'qa'
        end as kind
    from staged_rows
    where gold is null and logged_correct is not null
    group by run, dataset
) as answers
where staged_rows.run = answers.run and staged_rows.dataset = answers.dataset
    and gold is null and logged_correct is not null and coalesce(staged_rows.kind, '') not in ('mcq', 'math', 'qa')
