-- One row per item of an arm and distinct choice made for it; a null choice is no answer.
create or replace table choice_counts as
select arm_item_id, choice, count(*) as answers, countif(correct)::bigint as correct
from compared_answers
group by arm_item_id, choice
