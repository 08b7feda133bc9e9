-- One row per parser and labelled generation, with how its reading stands to the label.
create or replace table audit_label_outcomes as
select
    parser, place, row_id, line, label, answer, matched,
    case
        when answer is null and label is null then 'no_answer'
        when answer is null then 'missed'
        when label is null then 'invented'
        when audit_same(kind, choice, label_choice, verdict) then 'found'
        else 'misread'
    end as outcome
from audit_label_choices
left join audit_label_verdicts on a = least(choice, label_choice) and b = greatest(choice, label_choice)
