-- One row per run and dataset, with a list entry for each item that has a confidence: what fitting and
-- resampling need. The half of the units that fits is drawn by $seed, alike for runs with the same items.
with drawn as (
    select
        *,
        dense_rank() over (partition by run, dataset order by md5($seed || ' ' || name), name) % 2 = 0 as fits
    from baseline_confidences
    join item_units using (dataset, item)
)

select
    run,
    dataset,
    list(unit order by item) as unit,
    list(fits order by item) as fits,
    list(confidence order by item) as confidence,
    list(confidence_bin(confidence, $bins) order by item) as bin,
    list(correct order by item) as correct,
    list(scores order by item) as scores,
    list(list_transform(texts, lambda text: text = choice) order by item) as is_chosen,
    list(list_transform(texts, lambda text: text = gold_choice) order by item) as is_gold
from drawn
group by run, dataset
