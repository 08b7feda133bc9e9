-- One row per result. Shares weigh items as the result's accuracy does. They are null where the arm has
-- one condition, or where they would need answers that cannot be compared.
create or replace view stability_results as
with named as (
    select result_id, run, dataset, arm, slice as category, count(accuracy) as items
    from result_items
    group by all
),

shares as (
    select
        result_id,
        whole_share(weight, accuracy) as accuracy,
        whole_share(weight, item_stability.accuracy = 1) as worst_case,
        whole_share(weight, item_stability.accuracy > 0) as best_case,
        whole_share(weight, vote) as majority_vote,
        worst_case as always_right,
        whole_share(weight, pattern = 'same_wrong') as same_wrong,
        whole_share(weight, pattern = 'switching') as switching,
        whole_share(weight, item_stability.accuracy not in (0, 1)) as flipping,
        whole_share(weight, never_answered) as never_answered
    from item_stability
    group by result_id
)

from named
left join shares using (result_id)
order by run, dataset, list_position(['prompt', 'order', 'seed'], arm) nulls last, arm, category nulls last
