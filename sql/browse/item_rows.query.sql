-- One row per generation of the item $item of $dataset, in the runs $runs or else in all.
select row_id, run, arm, variant, seed, answer, status
from listed_rows
where dataset = $dataset and item = $item and (len($runs::varchar[]) = 0 or list_contains($runs::varchar[], run))
order by place
