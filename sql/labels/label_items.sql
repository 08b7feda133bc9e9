-- One row per item of a classification that has every condition: its label, and the labels on offer.
create or replace table label_items as
with described as (
    select arm_id, item, min(gold_choice) as label, arg_min(options, row_id) as options
    from questions
    join label_arms using (run, dataset, arm)
    group by arm_id, item
)

select arm_item_id, arm_id, label, options, accuracy, hash(cluster is null, coalesce(cluster, item)) as unit
from item_scores
join described using (arm_id, item)
where accuracy is not null and unparsed is not null  -- verdicts alone do not say what was answered
