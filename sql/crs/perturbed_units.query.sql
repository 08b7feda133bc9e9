-- One row per run, dataset and perturbation, with a list entry for each paired item: what resampling needs.
select
    run,
    dataset,
    arm,
    list(unit order by item) as unit,
    list(clean order by item) as clean,
    list(perturbed order by item) as perturbed
from perturbed_items
join item_units using (dataset, item)
group by run, dataset, arm
