-- One row per math text and other text that equals it.
create or replace view math_equals as
select a as choice, b as equal from math_verdicts where verdict = 'equal'
union all
select b, a from math_verdicts where verdict = 'equal'
