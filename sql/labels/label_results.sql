-- One row per classification whose items differ in their label. Macro-F1 is the mean F1 of the labels that are
-- true or answered at least once, as in scikit-learn. No answer is a miss, and no label's false alarm.
create or replace view label_results as
with truths as (
    select arm_id, label, count(*) as items from label_items group by arm_id, label
),

picks as (
    select
        arm_id,
        answered as label,
        exact_sum(items) as picked,
        exact_sum(if(answered = label_confusion.label, items, 0)) as hits
    from label_confusion
    where answered is not null
    group by arm_id, answered
),

item_values as (
    select {'arm_id': arm_id, 'label': label} as key, 0 as stratum, unit, 1 as weight, accuracy as value
    from label_items
),

recalls as (
    select key.arm_id, key.label, mean, low, high from rate_interval(item_values)
),

labels as (
    select
        arm_id, label,
        coalesce(items, 0) as items,
        mean, low, high,
        hits / picked as precise,
        2 * coalesce(hits, 0) / (coalesce(items, 0) + coalesce(picked, 0)) as f1
    from truths
    full join picks using (arm_id, label)
    left join recalls using (arm_id, label)
),

tables as (
    select
        arm_id,
        list({'label': label, 'answered': answered, 'items': round(items, 12)} order by label, answered) as confusion
    from label_confusion
    group by arm_id
),

totals as (
    select
        arm_id,
        sum(items)::bigint as items,
        round(exact_sum(f1) / count(*), 12) as macro_f1,
        first(label order by labels.items desc, label) as commonest,
        round(max(labels.items) / sum(labels.items), 12) as commonest_share,
        list(
            {
                'label': label, 'items': labels.items,
                'accuracy': round(mean, 12), 'accuracy_low': round(low, 12), 'accuracy_high': round(high, 12),
                'precision': round(precise, 12), 'f1': round(f1, 12)
            }
            order by label
        ) as labels
    from labels
    group by arm_id
    having countif(labels.items > 0) > 1
)

select run, dataset, arm, items, macro_f1, commonest, commonest_share, labels, confusion
from totals
join tables using (arm_id)
join label_arms using (arm_id)
-- The first arm is the one shown. The order arm moves the labels about, so it says least of the prompt in use.
order by run, dataset, arm = 'order', list_position(['prompt', 'wording', 'system', 'seed'], arm) nulls last, arm
