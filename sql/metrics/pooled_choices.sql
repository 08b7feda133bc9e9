-- choice_counts, with `votes`: the item's answers that are this choice, or mathematics equal to it.
create or replace view pooled_choices as
with math_choices as (
    from choice_counts semi join (from arm_items where kind = 'math') using (arm_item_id)
),

support as (
    select arm_item_id, own.choice, sum(other.answers)::bigint as equal_answers
    from math_choices as own
    join math_choices as other using (arm_item_id)
    join math_verdicts on a = least(own.choice, other.choice) and b = greatest(own.choice, other.choice)
    where verdict = 'equal'
    group by arm_item_id, own.choice
)

select choice_counts.*, answers + coalesce(equal_answers, 0) as votes
from choice_counts
left join support using (arm_item_id, choice)
