-- One row per answer that counts towards consistency. In an arm that reorders options, each distinct
-- order counts once for each seed.
create or replace view compared_answers as
with reordering_arms as (
    select distinct arm_id from arm_items where reordered
)

select arm_item_id, condition_id, row_id, correct, choice
from trials
anti join reordering_arms using (arm_id)

union all

select arm_item_id, condition_id, row_id, correct, choice
from trials
semi join reordering_arms using (arm_id)
qualify row_number() over (
    partition by arm_item_id, seed, coalesce(order_key, condition_id::ubigint)
    order by expected desc, condition_id
) = 1
