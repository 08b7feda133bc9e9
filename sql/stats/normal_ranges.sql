-- One row per number of conditions k that an arm has: d2, the expected range of k standard normals.
create or replace view normal_ranges as
with sizes as (
    select distinct count(*) as k from conditions group by arm_id
),

grid as (
    select erfc(step / 10 / sqrt(2)) / 2 as tail
    from range(-70, 71) as steps(step)
)

select k, exact_sum(1 - pow(tail, k) - pow(1 - tail, k)) / 10 as d2
from sizes
cross join grid
group by k
