-- One row per run, dataset and arm; or per category of one, when settings ask for that.
-- Figures are rounded to 12 places, beyond which they hold only the error of the arithmetic.
create or replace table results as
with totals as (
    select
        result_id, arm_id, run, dataset, arm, slice as category, averaging as average,
        list_sort(list(distinct kind)) as kinds,
        count(accuracy) as items,
        count(cr) as cr_items,
        sum(generations)::bigint as generations,
        sum(missing)::bigint as missing,
        sum(unparsed) / nullif(sum(generations), 0) as unparsed,
        sum(truncated) / nullif(sum(with_finish_reason), 0) as truncated,
        exact_sum(cr_parsed * cr_weight) / sum(cr_weight) filter (cr_parsed is not null) as cr_parsed,
        countif(absent_slots > 0)::bigint as short_items,
        -- Containment is read in place of accuracy, so it covers the same items: other kinds count by their verdicts.
        exact_sum(if(kind = 'qa', weight, 0)) / nullif(exact_sum(weight), 0) as qa_share,
        exact_sum(if(kind = 'qa', 0, weight * accuracy)) / nullif(exact_sum(weight), 0) as right_besides
    from result_items
    group by all
),

accuracy_values as (
    select result_id as key, stratum, unit, 1 as weight, accuracy as value from result_items
),

cr_values as (
    select result_id as key, 0 as stratum, unit, cr_weight as weight, cr as value from result_items
),

ranges as (
    select
        result_id,
        count(*) as k,
        min(accuracy) as accuracy_min,
        max(accuracy) as accuracy_max,
        list({'variant': variant, 'seed': seed, 'accuracy': round(accuracy, 12)} order by condition_id) as variants
    from totals
    join conditions using (arm_id)
    left join condition_scores using (result_id, condition_id)
    group by result_id
)

select
    run,
    dataset,
    arm,
    category,
    kinds,
    average,
    items,
    cr_items,
    item_fingerprint,
    generations,
    missing,
    round(accuracy.mean, 12) as accuracy,
    round(accuracy.low, 12) as accuracy_low,
    round(accuracy.high, 12) as accuracy_high,
    round(qa_results.f1, 12) as f1,
    round(qa_share * qa_results.contained + right_besides, 12) as contains,
    round(accuracy_min, 12) as accuracy_min,
    round(accuracy_max, 12) as accuracy_max,
    if(k > 1, round(accuracy_max - accuracy_min, 12), null) as accuracy_range,
    round(noise_range, 12) as noise_range,
    round(variant_effects.p, 12) as variant_effect_p,
    round(cr.mean, 12) as cr,
    round(cr.low, 12) as cr_low,
    round(cr.high, 12) as cr_high,
    round(cr_parsed, 12) as cr_parsed,
    unparsed,
    truncated,
    variants,
    short_items,
    round(logged, 12) as logged_accuracy
from totals
join ranges using (result_id)
join result_fingerprints using (result_id)
left join noise_ranges using (result_id)
left join (select result_id, logged from logged_scores where whole) using (result_id)
left join variant_effects using (result_id)
left join qa_results using (result_id)
left join rate_interval(accuracy_values) as accuracy on accuracy.key = result_id
left join rate_interval(cr_values) as cr on cr.key = result_id
order by run, dataset, list_position(['prompt', 'order', 'seed'], arm) nulls last, arm, category nulls last
