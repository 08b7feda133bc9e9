-- One row per generation scored by likelihood: its answer is the likeliest option, the first on a tie.
with ranked as (
    select
        row_id,
        list_transform(option_logprobs, lambda logprob, slot: logprob / coalesce(option_lengths[slot], 1)) as scores
    from generations
    where response is null and option_logprobs is not null
)

select row_id, 'mcq' as kind, chr(64 + list_position(scores, list_max(scores))) as answer, 'likelihood' as rule
from ranked
where isfinite(list_max(scores))
