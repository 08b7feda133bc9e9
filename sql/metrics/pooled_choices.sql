-- choice_counts, with `votes`: the item's answers that are this choice, or mathematics equal to it.
create or replace view pooled_choices as
with math_choices as (
    from choice_counts semi join (from arm_items where kind = 'math') using (arm_item_id)
),

-- Materialized, so that no plan pairs each of an item's choices with every other.
lent as materialized (
    select arm_item_id, equal as choice, answers from math_choices join math_equals using (choice)
),

support as (
    select arm_item_id, choice, sum(answers)::bigint as equal_answers
    from lent
    group by arm_item_id, choice
)

select choice_counts.*, answers + coalesce(equal_answers, 0) as votes
from choice_counts
left join support using (arm_item_id, choice)
