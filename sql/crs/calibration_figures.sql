-- One row per key of `predictions(key, confidence, correct)`: the expected calibration error (Guo et al.,
-- arXiv 1706.04599), Brier score and log loss of the confidence, and the occupied bins of its diagram.
create macro calibration_figures(predictions, bins) as table
with binned as (
    select
        key,
        confidence_bin(confidence, bins) as bin,
        count(*) as n,
        count(*) filter (correct) as hits,
        exact_sum(confidence) as expected_hits,
        exact_sum(pow(confidence - correct::integer, 2)) as squared_error,
        exact_sum(surprisal(if(correct, confidence, 1 - confidence))) as loss
    from query_table(predictions)
    group by key, bin
)

select
    key,
    sum(n)::bigint as answers,
    round(sum(hits) / sum(n), 12) as accuracy,
    round(exact_sum(expected_hits) / sum(n), 12) as confidence,
    round(exact_sum(abs(hits - expected_hits)) / sum(n), 12) as ece,
    round(exact_sum(squared_error) / sum(n), 12) as brier,
    round(exact_sum(loss) / sum(n), 12) as nll,
    list({
        'low': bin / bins, 'high': (bin + 1) / bins, 'answers': n,
        'confidence': round(expected_hits / n, 12), 'accuracy': round(hits / n, 12)
    } order by bin) as diagram
from binned
group by key
