-- One row per parser and generation. The audit fills it, one parser at a time.
create table audit_readings (
    parser varchar,
    place integer,  -- among the parsers compared, from 1; null for one that is read only to judge support
    row_id bigint,
    run varchar,
    dataset varchar,
    kind varchar,
    answer varchar,
    choice varchar,
    correct boolean,
    status varchar,
    rule varchar,
    matched varchar,
    conflict boolean,
    verdict_only boolean,  -- the source logged verdicts for this arm, and no answers
    cause varchar,
    ending varchar
)
