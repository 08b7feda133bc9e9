-- One row per run, dataset, arm and category: the items that its accuracy rests on.
select run, dataset, arm, category, count(accuracy) as items
from item_scores
group by all
order by all
