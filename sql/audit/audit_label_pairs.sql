-- One row per unordered pair of a math label and an answer that differs from it in text.
create or replace view audit_label_pairs as
select distinct least(choice, label_choice) as a, greatest(choice, label_choice) as b
from audit_label_choices
where kind = 'math' and choice <> label_choice
