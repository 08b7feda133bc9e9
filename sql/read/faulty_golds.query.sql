-- One row per run and dataset in which most rows are bad for their golds, with the first of them.
select run, dataset, min(faults.row_id) as row_id, arg_min(fault, faults.row_id) as fault
from usable_rows
left join (select * from row_faults where starts_with(fault, 'gold ')) as faults using (row_id)
group by run, dataset
having 2 * count(fault) > count(*) and count(fault) > 1
order by run, dataset
