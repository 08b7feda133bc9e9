-- One row per run and dataset that has confidences, with $bins bins. The option figures judge the whole
-- distribution over options, and are null unless every row has one.
with predictions as (
    select {'run': run, 'dataset': dataset} as key, confidence, correct from baseline_confidences
),

-- Each option's probability times that of its text sums to the squares of the distinct texts' probabilities.
distributions as (
    select
        *,
        option_probability(probabilities, texts, gold_choice) as on_gold,
        list_sum(list_transform(
            probabilities, lambda own, place: own * option_probability(probabilities, texts, texts[place])
        )) as squares
    from baseline_confidences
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
