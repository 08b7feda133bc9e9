-- One row per item of an arm whose answers can be compared: its unordered pairs of answers, and how many
-- agree. No answer agrees with nothing, not even another. `weight` is the item's weight in the mean.
create or replace view item_agreement as
with identical as (
    select
        arm_item_id,
        sum(answers) as answers,
        coalesce(sum(answers) filter (choice is not null), 0) as parsed_answers,
        coalesce(sum(answers * (answers - 1) / 2) filter (choice is not null), 0) as agreeing
    from choice_counts
    semi join (from arm_items where comparable) using (arm_item_id)
    group by arm_item_id
),

equivalent as (
    select arm_item_id, sum(pairs) as agreeing
    from equal_choices
    group by arm_item_id
)

select
    arm_item_id,
    answers * (answers - 1) / 2 as pairs,
    identical.agreeing + coalesce(equivalent.agreeing, 0) as agreeing,
    parsed_answers * (parsed_answers - 1) / 2 as parsed_pairs,
    identical.agreeing + coalesce(equivalent.agreeing, 0) as parsed_agreeing,
    1.0::double as weight
from identical
left join equivalent using (arm_item_id)
