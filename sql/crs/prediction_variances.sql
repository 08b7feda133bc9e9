-- One row per run, dataset, method and item: the answer with the highest mean probability, and the variance
-- of that probability over members. A member without a distribution gives answers other than its own 0.
create or replace view prediction_variances as
with listed as (
    select
        run, dataset, method, item, members, member, gold_choice, correct,
        texts is not null as is_option,
        unnest(coalesce(texts, [choice])) as answer,
        unnest(coalesce(probabilities, [confidence])) as probability,
        generate_subscripts(coalesce(texts, [choice]), 1) as slot
    from member_predictions
),

by_member as (
    select
        run, dataset, method, item, members, member, answer,
        bool_or(if(is_option, answer = gold_choice, correct)) as correct,
        list_sum(list_sort(list(probability))) as probability,  -- may be far too small for exact_sum
        min(slot) as slot
    from listed
    group by run, dataset, method, item, members, member, answer
),

by_answer as (
    select
        run, dataset, method, item, members, answer,
        bool_or(correct) as correct,
        min(slot) as slot,
        list_sort(list_resize(list(probability), members, 0::double)) as given
    from by_member
    group by run, dataset, method, item, members, answer
)

select run, dataset, method, item, members, list_var_pop(given) as signal, not correct as is_error
from by_answer
qualify row_number() over (
    partition by run, dataset, method, item order by round(list_sum(given), 12) desc, slot, md5(answer)
) = 1
