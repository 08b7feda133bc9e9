-- One row per generation, with its prompt and each parser's reading: what `steady show` prints.
with read_as as (
    select
        row_id,
        list(
            {
                'parser': parser, 'answer': answer, 'correct': correct, 'status': status,
                'rule': rule, 'matched': matched, 'conflict': conflict
            }
            order by place
        ) as readings
    from audit_readings
    group by row_id
)

select
    row_id, run, dataset, item, arm, variant, seed, kind, question, options, gold,
    prompt, response, option_logprobs, finish_reason, coalesce(read_as.readings, []) as readings
from generations
left join prompts using (row_id)
left join read_as using (row_id)
order by
    run, dataset, list_position(['prompt', 'order', 'seed'], arm) nulls last, arm,
    arm = 'language' and variant <> dataset,  -- the original comes before its translations
    try_cast(variant as double), variant, seed
