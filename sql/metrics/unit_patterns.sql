-- One row per result that takes the test by signs, and unit whose verdicts vary: its excess in each condition.
create or replace view unit_patterns as
select
    result_id,
    list(condition_id order by condition_id) as condition_ids,
    list(coalesce(own.excess, 0) order by condition_id) as excesses
from (select distinct result_id, unit from unit_excesses where abs(excess) > 1e-9)
semi join (from result_designs where crossed or clustered and uneven) using (result_id)
join (select result_id, condition_id from condition_scores) using (result_id)
left join unit_excesses as own using (result_id, unit, condition_id)
group by result_id, unit
