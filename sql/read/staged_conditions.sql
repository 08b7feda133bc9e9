-- One row per run, dataset, arm, variant and seed that an archive's manifest asks for.
create table staged_conditions (
    run varchar,
    dataset varchar,
    arm varchar,
    variant varchar,
    seed bigint,
    min_options integer  -- in the wording arm, it counts wordings
)
