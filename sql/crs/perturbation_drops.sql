-- One row per run, dataset and perturbation: accuracy with and without it, on the same items.
create or replace view perturbation_drops as
select
    run, dataset, arm, baseline_arm, baseline_variant,
    count(*) as items,
    round(avg(clean), 12) as clean_accuracy,
    round(exact_mean(perturbed), 12) as accuracy,
    round(exact_mean(clean - perturbed), 12) as drop
from perturbed_items
group by run, dataset, arm, baseline_arm, baseline_variant
order by run, dataset, list_position(['typos', 'paraphrase', 'adversarial'], arm)
