-- One row per run and dataset whose logged verdicts no parser can check, with what it lacks.
select run, dataset, if(count(gold) < count(*), 'gold', 'responses') as lacks
from counted_rows
where logged_correct is not null
group by run, dataset
having count(gold) < count(*) or (count(response) + count(option_logprobs) = 0 and bool_or(logged_correct))
order by run, dataset
