-- One row per run, dataset and perturbation that left the prompt as the clean arm asked it, for some items.
-- The attack has nothing to do on an item that is already wrong, so only right ones count there.
with asked as materialized (
    select run, dataset, item, arm, coalesce(prompt_id, prompt) as wording
    from counted_rows
    where arm in ('clean', 'typos', 'paraphrase', 'adversarial')
),

compared as (
    select run, dataset, arm, item, bool_and(asked.wording = original.wording) as is_unchanged
    from perturbed_items
    join asked using (run, dataset, arm, item)
    join (select run, dataset, item, wording from asked where arm = 'clean') as original using (run, dataset, item)
    where arm <> 'adversarial' or clean = 1
    group by run, dataset, arm, item
)

select run, dataset, arm, count(*) as items, count(*) filter (is_unchanged) as unchanged
from compared
group by run, dataset, arm
having unchanged > 0
order by run, dataset, list_position(['typos', 'paraphrase', 'adversarial'], arm)
