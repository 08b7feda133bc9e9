-- One row per run, dataset, item, arm, variant and seed, with options and gold as that row showed them.
create or replace view generations as
select
    logged.row_id,
    logged.run,
    logged.dataset,
    logged.item,
    logged.arm,
    logged.variant,
    logged.seed,
    coalesce(logged.kind, listed.kind) as kind,
    coalesce(logged.category, listed.category) as category,
    coalesce(logged.cluster, listed.cluster) as cluster,
    coalesce(logged.question, listed.question) as question,
    case
        when listed.options is null or logged.options is not null then logged.options
        when logged.option_order is null then listed.options
        else list_select(listed.options, list_transform(logged.option_order, lambda place: place + 1))
    end as options,
    len(coalesce(logged.options, listed.options))::integer as n_options,
    logged.option_order,
    logged.option_labels,
    case
        when listed.options is null or logged.option_order is null then coalesce(logged.gold, listed.gold)
        else chr(64 + list_position(logged.option_order, ascii(listed.gold) - 65))
    end as gold,
    coalesce(logged.aliases, listed.aliases) as aliases,
    logged.response,
    logged.finish_reason,
    logged.confidence,
    logged.option_logprobs,
    logged.option_lengths,
    logged.token_logprobs,
    logged.logged_answer,
    logged.logged_correct,
    case when logged.options is not null then listed.options end as untranslated_options
from counted_rows as logged
left join staged_items as listed using (run, dataset, item)
