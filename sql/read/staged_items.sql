-- One row per run, dataset and item that an archive lists, whether or not it has been answered.
create table staged_items (
    run varchar,
    dataset varchar,
    item varchar,
    kind varchar,
    category varchar,
    cluster varchar,
    question varchar,
    options varchar[],  -- in the original order
    gold varchar,
    aliases varchar[],
    wordings varchar[]  -- besides the question
)
