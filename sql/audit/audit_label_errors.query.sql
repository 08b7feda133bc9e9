-- One row per parser and each of the first $1 labels that it contradicts.
select parser, line, run, dataset, item, arm, variant, seed, outcome, label, answer, matched, response
from audit_label_outcomes
join generations using (row_id)
where outcome in ('missed', 'misread', 'invented')
qualify row_number() over (partition by place order by outcome = 'missed', line, row_id) <= $1
order by place, outcome = 'missed', line, row_id
