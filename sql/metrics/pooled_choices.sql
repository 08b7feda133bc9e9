-- One row per item of an arm and unordered pair of math answers that differ in text but are equal.
create or replace view equal_choices as
with math_choices as (
    select arm_item_id, choice, answers
    from choice_counts
    semi join (from arm_items where kind = 'math') using (arm_item_id)
)

select arm_item_id, a, b, one.answers * other.answers as pairs
from math_choices as one
join math_choices as other using (arm_item_id)
join math_verdicts on a = one.choice and b = other.choice
where verdict = 'equal'
