-- One row: a response that is in no file, with the columns of `generations` that a parser reads.
create table generations as
select
    0::bigint as row_id, $1::varchar as kind, $2::varchar as response, $3::varchar as question,
    $4::varchar as finish_reason, $5::varchar[] as options, len(options)::integer as n_options,
    null::varchar[] as option_labels
