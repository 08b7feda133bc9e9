-- One row per generation whose prompt is known.
create or replace view prompts as
with stored as (
    select run, prompt_id, min(prompt) as prompt
    from staged_prompts
    group by run, prompt_id
)

select row_id, coalesce(logged.prompt, stored.prompt) as prompt
from counted_rows as logged
left join stored using (run, prompt_id)
where coalesce(logged.prompt, stored.prompt) is not null
