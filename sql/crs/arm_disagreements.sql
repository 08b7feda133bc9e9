-- One row per run, dataset and item with a consistency rate in one of SCORE's arms: one minus its mean rate,
-- and whether its most frequent answer in those arms is wrong. Gold plays no part in breaking a tie.
create or replace view arm_disagreements as
with rated as (
    select arm_item_id, run, dataset, item, kind, cr
    from item_scores
    where arm in ('prompt', 'order', 'seed') and cr is not null
),

votes as (
    select run, dataset, item, kind, choice, sum(answers) as answers, sum(correct) > 0 as correct
    from choice_counts
    join rated using (arm_item_id)
    where choice is not null
    group by run, dataset, item, kind, choice
),

lent as (
    select run, dataset, item, equal as choice, sum(answers) as equal_answers
    from votes
    join math_equals using (choice)
    where kind = 'math'
    group by run, dataset, item, equal
),

supported as (
    select run, dataset, item, choice, correct, answers + coalesce(equal_answers, 0) as support
    from votes
    left join lent using (run, dataset, item, choice)
),

winners as (
    select run, dataset, item, first(correct order by support desc, md5(item || choice)) as correct
    from supported
    group by run, dataset, item
)

select run, dataset, item, round(1 - exact_mean(cr), 12) as signal, not coalesce(bool_or(correct), false) as is_error
from rated
left join winners using (run, dataset, item)
group by run, dataset, item
