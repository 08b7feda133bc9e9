-- One row per run and dataset that has confidences, with $bins bins. The option figures judge the whole
-- distribution over options, and are null unless every row has one.
with predictions as (
    select {'run': run, 'dataset': dataset} as key, confidence, correct from baseline_confidences
),

distinct_options as (
    select run, dataset, item, exact_sum(probability) as probability
    from (
        select run, dataset, item, unnest(texts) as text, unnest(probabilities) as probability
        from baseline_confidences
    )
    group by run, dataset, item, text
),

squared as (
    select run, dataset, item, exact_sum(probability * probability) as squares
    from distinct_options
    group by run, dataset, item
),

distributions as (
    select *, option_probability(probabilities, texts, gold_choice) as on_gold
    from baseline_confidences
    left join squared using (run, dataset, item)
),

described as (
    select
        run, dataset, arm, variant, seed, left_out,
        string_agg(distinct source, '+' order by source) as source,
        if(count(on_gold) = count(*), round(exact_mean(squares - 2 * on_gold + 1), 12), null) as option_brier,
        if(count(on_gold) = count(*), round(exact_mean(surprisal(on_gold)), 12), null) as option_nll
    from distributions
    group by run, dataset, arm, variant, seed, left_out
)

select described.*, answers as items, accuracy, confidence, ece, brier, nll, diagram
from calibration_figures(predictions, $bins)
join described on run = key.run and dataset = key.dataset
