-- `generations` where no archive lists items, so that every row describes itself.
select
    row_id, run, dataset, item, arm, variant, seed, kind, category, cluster, question, options,
    len(options)::integer as n_options,
    option_order, option_labels, gold, aliases, response, finish_reason, confidence,
    option_logprobs, option_lengths, token_logprobs, logged_answer, logged_correct,
    null::varchar[] as untranslated_options
from counted_rows
