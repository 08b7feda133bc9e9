-- One row per result with two conditions or more: the p-value of "the conditions do not differ".
-- It is Cochran's Q (1950). Q rejects too often where items have different numbers of slots, so those
-- results take the p-value of a permutation test.
create or replace view variant_effects as
with cochran as (
    select
        result_id,
        count(*) as k,
        (count(*) - 1) / count(*) * exact_sum(excess * excess / nullif(spread, 0)) as q
    from condition_scores
    group by result_id
    having count(*) > 1
)

select
    result_id,
    coalesce(permutation_tests.p, if(q > 0, chi_square_tail(q, k - 1), 1)) as p
from cochran
left join permutation_tests using (result_id)
