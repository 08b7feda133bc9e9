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
        exact_sum(weight * accuracy) as accuracy,
        exact_sum(weight * (accuracy = 1)::integer) as always_right,
        if(count(pattern) = count(*), exact_sum(weight * (pattern = 'same_wrong')::integer), null) as same_wrong,
        if(count(pattern) = count(*), exact_sum(weight * (pattern = 'switching')::integer), null) as switching,
        exact_sum(weight * (accuracy > 0 and accuracy < 1)::integer) as flipping,
        if(count(never_answered) = count(*), exact_sum(weight * never_answered::integer), null) as never_answered,
        if(count(vote) = count(*), exact_sum(weight * vote), null) as majority_vote
    from item_stability
    group by result_id
)

select
    result_id, run, dataset, arm, category, items,
    round(accuracy, 12) as accuracy,
    round(always_right, 12) as worst_case,
    round(always_right + flipping, 12) as best_case,
    round(majority_vote, 12) as majority_vote,
    round(always_right, 12) as always_right,
    round(same_wrong, 12) as same_wrong,
    round(switching, 12) as switching,
    round(flipping, 12) as flipping,
    round(never_answered, 12) as never_answered
from named
left join shares using (result_id)
order by run, dataset, list_position(['prompt', 'order', 'seed'], arm) nulls last, arm, category nulls last
