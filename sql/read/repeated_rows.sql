-- One row per staged row whose key an earlier row already has.
create or replace table repeated_rows as
with suspects as (
    -- Grouping by a hash is quicker than by the six columns, and most inputs leave nothing more to do.
    select hash(run, dataset, item, arm, variant, seed) as key_hash
    from usable_rows
    group by key_hash
    having count(*) > 1
)

select
    row_id,
    first(row_id) over same_key as first_row_id,
    source_id,
    run, dataset, item, arm, variant, seed,
    content = first(content) over same_key as identical
from (select *, hash(response, finish_reason, option_order, option_logprobs) as content from usable_rows)
semi join suspects on key_hash = hash(run, dataset, item, arm, variant, seed)
window same_key as (partition by run, dataset, item, arm, variant, seed order by row_id)
qualify row_id > first_row_id
