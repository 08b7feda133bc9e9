-- One row per pair of parsers and generation that they read or grade differently.
create or replace table audit_disagreements as
with paired as (
    select
        one.row_id,
        one.run,
        one.dataset,
        one.parser as first,
        other.parser as second,
        one.place as first_place,
        other.place as second_place,
        other.correct::integer - one.correct::integer as change,
        case
            when one.verdict_only or other.verdict_only or coalesce(one.answer, other.answer) is null
                or audit_same(one.kind, one.choice, other.choice, verdict)
                then if(one.correct = other.correct, null, 'verdict')
            when other.answer is null then 'only_first'
            when one.answer is null then 'only_second'
            else 'answer'
        end as difference
    from audit_readings as one
    join audit_readings as other on one.row_id = other.row_id and one.place < other.place
    left join audit_answer_verdicts on a = least(one.choice, other.choice) and b = greatest(one.choice, other.choice)
)

select
    paired.*,
    of_first.row_id is not null as first_unsupported,
    of_second.row_id is not null as second_unsupported
from paired
left join audit_unsupported as of_first on of_first.row_id = paired.row_id and of_first.parser = paired.first
left join audit_unsupported as of_second on of_second.row_id = paired.row_id and of_second.parser = paired.second
where difference is not null
