-- One row per generation that has a confidence in its answer: the one given, else the softmax over its
-- options, else the geometric mean of its tokens' probabilities. Options with one text are one option.
create or replace table confidences as
with scored as (
    select
        row_id,
        confidence as given,
        list_avg(token_logprobs) as mean_logprob,
        if(confidence is null and kind = 'mcq', list_transform(
            option_logprobs, lambda logprob, slot: coalesce(logprob / coalesce(option_lengths[slot], 1), '-inf')
        ), null) as scores,
        list_transform(scores, lambda score, slot: coalesce(options[slot], chr(64 + slot::integer))) as texts,
        list_max(scores) as best
    from generations
    where confidence is not null or option_logprobs is not null or token_logprobs is not null
),

exponentiated as (
    select *, if(isfinite(best), list_transform(scores, lambda score: exp(score - best)), null) as odds
    from scored
),

normalised as (
    select *, list_sum(odds) as total, list_transform(odds, lambda odd: odd / total) as probabilities
    from exponentiated
),

judged as (
    select
        row_id, run, dataset, item, arm, variant, seed, choice, gold_choice, correct, texts, probabilities, scores,
        case
            when given is not null then 'confidence'
            when scores is not null then 'option_logprobs'
            else 'token_logprobs'
        end as source,
        case
            when given is not null then given
            when scores is not null then option_probability(probabilities, texts, choice)
            -- Rounding can lift a log-probability just above 0. Further above, it is not one.
            when mean_logprob < 1e-3 then exp(least(mean_logprob, 0))
        end as confidence
    from normalised
    join graded using (row_id)
)

from judged
where confidence is not null
