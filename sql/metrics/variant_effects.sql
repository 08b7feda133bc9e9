-- One row per result with two conditions or more: the p-value of "the conditions do not differ".
-- It is Cochran's Q (1950), whose blocks are the clusters where there are any. Q takes a block's conditions to be
-- interchangeable. Uneven and crossed results break that, and take the p-value of a permutation test.
create or replace view variant_effects as
with totals as (
    select result_id, count(*) as k, exact_sum(excess * excess) as between_squares, exact_sum(spread) as squares
    from condition_scores
    group by result_id
    having count(*) > 1
),

units as (
    select result_id, exact_sum(excess * excess) as unit_squares from unit_excesses group by result_id
),

cochran as (
    select result_id, k, (k - 1) * between_squares / nullif(coalesce(unit_squares, squares), 0) as q
    from totals
    left join units using (result_id)
)

select
    result_id,
    coalesce(permutation_tests.p, if(q > 0, chi_square_tail(q, k - 1), 1)) as p
from cochran
left join permutation_tests using (result_id)
