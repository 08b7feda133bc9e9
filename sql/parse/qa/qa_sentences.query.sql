-- One row per run and dataset in which over 2% of short answers are marked wrong, though they are sentences
-- that hold an accepted answer.
select
    run,
    dataset,
    count(*) filter (contained and not correct and len(string_split(normal, ' ')) >= 3) / count(*) as share
from (select row_id, run, dataset, correct from graded where kind = 'qa' and not parser_graded)
left join qa_grades using (row_id)
group by run, dataset
having share > 0.02
order by run, dataset
