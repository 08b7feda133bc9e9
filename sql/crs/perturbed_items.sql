-- One row per run, dataset, perturbation and item that was also answered unperturbed, with both verdicts.
-- Without a clean arm, the baseline is the best that was scored as the perturbed rows were: by likelihood, or not.
create or replace table perturbed_items as
with perturbed as (
    select
        run, dataset, graded.arm, item,
        avg(correct::integer) as perturbed,
        bool_or(response is null and option_logprobs is not null) as by_likelihood
    from graded
    join (select row_id, response, option_logprobs from generations) using (row_id)
    where graded.arm in ('typos', 'paraphrase', 'adversarial')
    group by all
),

protocols as (
    select run, dataset, bool_or(by_likelihood) as by_likelihood from perturbed group by all
),

chosen as (
    select run, dataset, arm, variant, seed
    from baseline_candidates as candidate
    join protocols using (run, dataset)
    where arm = 'clean' or candidate.by_likelihood = protocols.by_likelihood
    qualify preference = min(preference) over (partition by run, dataset)
),

unperturbed as (
    select run, dataset, item, arm as baseline_arm, variant as baseline_variant, correct::integer as clean
    from graded
    join chosen using (run, dataset, arm, variant, seed)
)

select run, dataset, arm, item, baseline_arm, baseline_variant, clean, perturbed
from perturbed
join unperturbed using (run, dataset, item)
