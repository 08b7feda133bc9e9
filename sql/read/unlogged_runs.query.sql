-- One row per run and dataset whose source logged neither answers nor verdicts.
select run, dataset
from counted_rows
group by run, dataset
having count(logged_answer) + count(logged_correct) = 0
order by run, dataset
