-- One row per result with short answers: their mean F1 and containment, weighted as accuracy is. No answer
-- scores 0. Where a parser gave verdicts alone there is neither, and containment needs the responses.
create or replace view qa_results as
select
    result_id,
    exact_sum(weight * coalesce(f1, 0) / conditions) / exact_sum(weight / conditions) as f1,
    case when count(contained) = count(exact) then
        exact_sum(weight * coalesce(contained::integer, 0) / conditions) / exact_sum(weight / conditions)
    end as contained
from result_items
join trials using (arm_item_id)
left join qa_grades using (row_id)
where kind = 'qa' and weight is not null and result_items.unparsed is not null
group by result_id
