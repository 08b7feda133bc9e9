-- One row per math gold that is not a plain number, paired with words that no gold equals. Comparing the
-- two can fail only if the gold cannot be read.
create or replace view audit_gold_pairs as
select distinct least(answer, 'no such gold') as a, greatest(answer, 'no such gold') as b, answer
from math_golds
where answer is not null and math_number(math_compact(answer)) is null
