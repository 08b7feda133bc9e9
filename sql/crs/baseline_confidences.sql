-- One row per run, dataset and item: its confidence under the best baseline that has any.
create or replace table baseline_confidences as
with chosen as (
    select run, dataset, arm, variant, seed, answers - with_confidence as left_out
    from baseline_candidates
    where with_confidence > 0
    qualify preference = min(preference) over (partition by run, dataset)
)

from confidences
join chosen using (run, dataset, arm, variant, seed)
