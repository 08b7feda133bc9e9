-- One row per classification, true label and label answered, which is null for no answer. As in accuracy,
-- each item counts once, shared among its conditions.
create or replace table label_confusion as
with answers as (
    select
        label_items.arm_id,
        label,
        case when correct then label when list_contains(options, choice) then choice end as answered,
        1 / count(*) over (partition by arm_item_id) as weight
    from trials
    join label_items using (arm_item_id)
    where expected
)

select arm_id, label, answered, exact_sum(weight) as items
from answers
group by arm_id, label, answered
