-- One row per condition that asks the questions as they are, with its `preference` as a baseline; 1 is best.
-- The order arm is none: each of its conditions puts every gold in one slot.
create or replace table baseline_candidates as
with counted as (
    select
        run, dataset, arm, variant, seed,
        count(*) as answers,
        count(confident.row_id) as with_confidence,
        bool_or(response is null and option_logprobs is not null) as by_likelihood
    from generations
    left join (select row_id from confidences) as confident using (row_id)
    where arm not in ('typos', 'paraphrase', 'adversarial', 'dropout', 'order')
    group by all
)

select
    run, dataset, arm, variant, seed, answers, with_confidence, by_likelihood,
    row_number() over (
        partition by run, dataset
        order by
            case
                when arm = 'clean' then 1
                when arm = 'protocol' and variant = 'letter' then 2
                when arm = 'default' then 3
                when arm = 'protocol' and by_likelihood then 4
                when arm = 'prompt' then 5
                when arm <> 'seed' then 6
            end nulls last,
            arm, variant <> 'default', answers desc, try_cast(variant as double), variant, seed
    ) as preference
from counted
