-- One row per item of an arm that has an answer: the credit that a majority vote over its answers earns.
-- No answer casts no vote, and equal math answers pool theirs. Tied answers share the credit, which is
-- what breaking the tie at random earns on average.
create or replace view item_votes as
with support as (
    select arm_item_id, a as choice, b as equal_choice from equal_choices
    union all
    select arm_item_id, b, a from equal_choices
),

pooled as (
    select support.arm_item_id, support.choice, sum(answers) as votes
    from support
    join choice_counts
        on choice_counts.arm_item_id = support.arm_item_id and choice_counts.choice = support.equal_choice
    group by support.arm_item_id, support.choice
),

winners as (
    select arm_item_id, answers, correct
    from choice_counts
    left join pooled using (arm_item_id, choice)
    where choice is not null
    qualify rank() over (partition by arm_item_id order by answers + coalesce(votes, 0) desc) = 1
)

select arm_item_id, sum(correct) / sum(answers) as vote
from winners
group by arm_item_id
