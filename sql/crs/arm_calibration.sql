-- One row per run, dataset and arm whose rows have confidences, with 15 bins. An arm's conditions are
-- pooled, except that each protocol has a row: their confidences mean different things.
create or replace view arm_calibration as
with predictions as (
    select
        {'run': run, 'dataset': dataset, 'arm': arm, 'variant': if(arm = 'protocol', variant, null)} as key,
        confidence,
        correct
    from confidences
    where arm <> 'dropout'
)

select key.run, key.dataset, key.arm, key.variant, answers, accuracy, confidence, ece, brier, nll
from calibration_figures(predictions, 15)
order by all
