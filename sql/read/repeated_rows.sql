-- One row per staged row whose key an earlier row already has.
create or replace table repeated_rows as
with repeated_keys as (
    select run, dataset, item, arm, variant, seed, min(row_id) as first_row_id
    from usable_rows
    group by run, dataset, item, arm, variant, seed
    having count(*) > 1
),

occurrences as (
    select
        row_id,
        first_row_id,
        source_id,
        run, dataset, item, arm, variant, seed,
        hash(response, finish_reason, option_order, option_logprobs) as content
    from usable_rows
    join repeated_keys using (run, dataset, item, arm, variant, seed)
)

select
    row_id,
    first_row_id,
    source_id,
    run, dataset, item, arm, variant, seed,
    content = first(content) over (partition by first_row_id order by row_id) as identical
from occurrences
qualify row_id > first_row_id
