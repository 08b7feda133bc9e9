-- One row per dataset, arm and item of the one pair of runs: A's figures, B's less A's, and what changed.
with figures as (
    select
        dataset, arm, item,
        min(a_value) filter (figure = 'accuracy') as baseline_accuracy,
        min(b_value - a_value) filter (figure = 'accuracy') as accuracy,
        min(a_value) filter (figure = 'cr') as baseline_cr,
        min(b_value - a_value) filter (figure = 'cr') as cr
    from paired_items
    group by dataset, arm, item
)

select figures.*, changed, flipped, seed_changed, seed_flipped
from figures
join changed_items using (dataset, arm, item)
