-- The $1 unlabelled generations whose labels would say most about the parsers, in no telling order.
-- Rows fall into strata by how the parsers split and by the rule that the first one used; the strata take
-- turns, and those on which all is calm get one turn in five.
with opinions as (
    select
        row_id,
        list(answer is null order by place) as silences,
        arg_min_null(rule, place) as rule,
        arg_min_null(cause, place) as cause,
        bool_or(conflict) as conflict,
        row_id in (select row_id from audit_disagreements) as disputed
    from audit_readings
    where place is not null and not verdict_only
    group by row_id
),

-- A response that an item drew twice needs one label.
drawable as (
    select opinions.*, sample_id
    from opinions
    join audit_sample_ids using (row_id)
    join (
        select row_id, md5_number(concat_ws(chr(31), dataset, item, options::varchar, response)) as content
        from generations
        where regexp_matches(response, '\S')
    ) using (row_id)
    left join audit_labelled as done using (row_id)
    qualify row_number() over (partition by content order by sample_id, row_id) = 1
        and count(done.row_id) over (partition by content) = 0
),

turns as (
    select
        row_id,
        sample_id,
        row_number() over (partition by disputed, conflict, silences, rule, cause order by sample_id, row_id)
            * if(disputed or conflict or cause = 'unknown', 1, 5) as turn,
        disputed
    from drawable
),

chosen as (
    select row_id, sample_id from turns order by turn, disputed desc, sample_id, row_id limit $1
)

select sample_id, run, dataset, item, arm, variant, seed, question, options, option_labels, response
from chosen
join generations using (row_id)
order by sample_id, row_id
