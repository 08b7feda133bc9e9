-- One row per result: what its test and its noise range must allow for. It is `uneven` if some item lacks a slot,
-- `clustered` if some items share a unit, and `crossed` if it has several variants and one has several seeds.
create or replace table result_designs as
with arms as (
    select arm_id, count(distinct variant) between 2 and count(*) - 1 as crossed
    from conditions
    group by arm_id
)

select
    result_id,
    bool_or(absent_slots > 0) as uneven,
    count(distinct unit) filter (cluster is not null) < count(cluster) as clustered,
    crossed
from result_items
join arms using (arm_id)
where accuracy is not null
group by result_id, crossed
