-- One row per result with two conditions or more: the range that chance gives on average, taken as that of k
-- normal variables. A slot that few items have hardly varies, so k is an effective count (Satterthwaite's).
create or replace view noise_ranges as
with totals as (
    select result_id, exact_sum(noise) as squares, max(noise) as most
    from condition_scores
    group by result_id
    having count(*) > 1
),

sizes as (
    select result_id, squares, pow(exact_sum(noise / most), 2) / exact_sum(pow(noise / most, 2)) as k
    from (from totals where most > 0)
    join condition_scores using (result_id)
    group by result_id, squares
),

units as (
    select result_id, exact_sum(departure * departure) as unit_squares from unit_excesses group by result_id
),

grid as materialized (
    select erfc(step / 10 / sqrt(2)) / 2 as tail
    from range(-70, 71) as steps(step)
),

normal_ranges as (
    select k, exact_sum(1 - pow(tail, k) - pow(1 - tail, k)) / 10 as d2
    from (select distinct k from sizes)
    cross join grid
    group by k
)

select result_id, least(1, coalesce(d2 * sqrt(coalesce(unit_squares, sizes.squares) / (k - 1)), 0)) as noise_range
from totals
left join sizes using (result_id)
left join normal_ranges using (k)
left join units using (result_id)
