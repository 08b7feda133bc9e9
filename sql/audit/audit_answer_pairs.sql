-- One row per unordered pair of different math texts that two parsers read in one response.
create or replace view audit_answer_pairs as
with math_answers as (
    select distinct row_id, choice from audit_readings where kind = 'math'
)

select distinct one.choice as a, other.choice as b
from math_answers as one
join math_answers as other on one.row_id = other.row_id and one.choice < other.choice
