-- One row per run, dataset, arm and category, in datasets that have categories: the cells of the heat maps.
create or replace view category_results as
select
    run, dataset, arm, category,
    count(accuracy) as items,
    round(exact_mean(accuracy), 12) as accuracy,
    round(exact_sum(cr * cr_weight) / sum(cr_weight) filter (cr is not null), 12) as cr
from item_scores
group by run, dataset, arm, category
qualify count(category) over (partition by dataset) > 0
order by dataset, category nulls last, run, arm
