-- One row per item of an arm whose answers can be compared: its unordered pairs of answers, and how many
-- agree. No answer agrees with nothing, not even another. `weight` is the item's weight in the mean.
create or replace view item_agreement as
with tallies as (
    select
        arm_item_id,
        sum(answers)::bigint as n,
        sum(if(choice is null, 0, answers))::bigint as parsed_n,
        sum(if(choice is null, 0, answers * (votes - 1)))::bigint / 2 as agreeing
    from pooled_choices
    group by arm_item_id
)

select
    arm_item_id,
    n * (n - 1) / 2 as pairs,
    agreeing,
    parsed_n * (parsed_n - 1) / 2 as parsed_pairs,
    agreeing as parsed_agreeing,
    1.0::double as weight
from tallies
semi join (from arm_items where comparable) using (arm_item_id)
