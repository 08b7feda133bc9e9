-- One row per parser that gives answers and labelled generation, with the choice that each stands for.
create or replace view audit_label_choices as
select
    parser, place, row_id, line, audit_readings.kind, label, answer, choice, matched,
    case audit_readings.kind
        when 'mcq' then coalesce(options[ascii(label) - 64], label)
        when 'math' then coalesce(math_gold(label), label)
        else qa_normal(label)
    end as label_choice
from audit_labelled
join audit_readings using (row_id)
join generations using (row_id)
where place is not null and not verdict_only
