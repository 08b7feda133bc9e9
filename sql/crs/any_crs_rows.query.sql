-- One row if any generation could have a confidence or is perturbed, so that other runs are spared the work.
select 1
from counted_rows
where confidence is not null or option_logprobs is not null or token_logprobs is not null
    or arm in ('typos', 'paraphrase', 'adversarial')
limit 1
