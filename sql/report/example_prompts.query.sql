-- One row per dataset, arm, variant and distinct prompt, for one item of the arm, with the runs that read it.
-- The order arm's prompts differ only in the options, and a seed's not at all, so one stands for those.
with prompted as materialized (
    select row_id, run, dataset, item, arm, variant, seed
    from generations
    semi join prompts using (row_id)
),

chosen_items as (
    select dataset, arm, item
    from prompted
    group by dataset, arm, item
    qualify row_number() over (
        partition by dataset, arm order by count(distinct (run, variant)) desc, length(item), item
    ) = 1
),

chosen as (
    from prompted
    semi join chosen_items using (dataset, arm, item)
    qualify row_number() over (
        partition by run, dataset, arm, if(arm = 'order', '', variant) order by variant, seed
    ) = 1
)

select dataset, arm, variant, item, prompt as text, list(run order by run) as runs
from chosen
join prompts using (row_id)
group by dataset, arm, variant, item, prompt
order by
    dataset, list_position(['prompt', 'order', 'seed'], arm) nulls last, arm, try_cast(variant as double), variant, runs
