-- One row per run, dataset, method, item and member: a dropout pass, or a run of the ensemble.
-- An item counts only if every member has a confidence for it, and all have the same gold.
create or replace table member_predictions as
with pass_counts as (
    select run, dataset, count(*) as members from conditions where arm = 'dropout' group by all
),

ensemble_sizes as (
    select run, count(*) as members from ensemble_members group by run
),

predictions as (
    select
        run, dataset, 'dropout' as method, item, members, variant || ' ' || seed as member,
        choice, gold_choice, correct, confidence, texts, probabilities
    from confidences
    join pass_counts using (run, dataset)
    where arm = 'dropout'

    union all

    select
        ensemble_members.run, dataset, 'ensemble', item, members, member,
        choice, gold_choice, correct, confidence, texts, probabilities
    from ensemble_members
    join ensemble_sizes using (run)
    join baseline_confidences on baseline_confidences.run = member
)

from predictions
where members > 1
window same_item as (partition by run, dataset, method, item)
qualify count(*) over same_item = members and min(gold_choice) over same_item = max(gold_choice) over same_item
