-- One row per item of an arm that has an answer: the credit that a majority vote over its answers earns.
-- No answer casts no vote, and equal math answers pool theirs. Tied answers share the credit, which is
-- what breaking the tie at random earns on average.
create or replace view item_votes as
with winners as (
    from pooled_choices
    where choice is not null
    qualify votes = max(votes) over (partition by arm_item_id)
)

select arm_item_id, sum(correct) / sum(answers) as vote
from winners
group by arm_item_id
