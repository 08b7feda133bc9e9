-- One row per generation read, from any source. Readers fill it; `rowid` is the row's identity.
-- Rows of an archive leave the item's columns null: `generations` takes them from staged_items.
create table staged_rows (
    source_id integer,
    line bigint,  -- null where the file was read whole; rows then stand in the file's order
    run varchar,
    dataset varchar,
    item varchar,
    arm varchar,
    variant varchar,
    seed bigint,
    kind varchar,
    category varchar,
    cluster varchar,
    question varchar,
    options varchar[],
    option_order bigint[],
    option_labels varchar[],
    gold varchar,
    aliases varchar[],
    prompt varchar,
    prompt_id varchar,
    response varchar using compression uncompressed,
    finish_reason varchar,
    confidence double,
    option_logprobs double[],
    option_lengths double[],
    token_logprobs double[],
    logged_answer varchar,
    logged_correct boolean
)
