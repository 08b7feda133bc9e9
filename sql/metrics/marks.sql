-- One row per generation: the part of `graded` that the metrics read, with a number for its condition.
-- Storing text is the dearest step of scoring, so this holds as little as it can.
create or replace table marks as
select
    row_id, condition_id, item, category, cluster, n_options, correct, choice,
    kind::enum('mcq', 'math', 'qa') as kind,
    answer is null as unparsed,
    truncated,
    finish_reason = 'prompt_too_long' as too_long,
    parser_graded,
    order_key,
    hash(kind, gold_choice, options_key) as question_key
from graded
join conditions using (run, dataset, arm, variant, seed)
