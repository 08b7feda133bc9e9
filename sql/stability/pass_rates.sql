-- One row per result whose variants all have several seeds, and k up to their number: the chance that some of k
-- samples is right (pass@k: Chen et al., arXiv 2107.03374), and that all are (pass^k: Yao et al., arXiv 2406.12045).
-- Both are unbiased: the share of an item's sets of k samples, drawn within one variant, for which that holds.
create or replace view pass_rates as
with sampled_arms as (
    select arm_id, min(seeds) as most_k
    from (select arm_id, count(*) as seeds from conditions where arm <> 'dropout' group by arm_id, variant)
    group by arm_id
    having most_k > 1
),

samples as (
    select
        result_id, most_k,
        count(*) as n,
        countif(cells.correct)::bigint as c,
        weight * count(*) / result_items.conditions as share
    from result_items
    join sampled_arms using (arm_id)
    join cells using (arm_item_id)
    join (select condition_id, variant from conditions) using (condition_id)
    where counted and accuracy is not null
    group by result_id, most_k, arm_item_id, weight, result_items.conditions, variant
),

tallies as (
    select result_id, n, c, exact_sum(share) as share, unnest(range(1, most_k + 1)) as k
    from samples
    group by result_id, most_k, n, c
)

select
    result_id,
    k,
    round(exact_sum(share * (1 - all_drawn_from(n - c, n, k))), 12) as pass_at_k,
    round(exact_sum(share * all_drawn_from(c, n, k)), 12) as pass_hat_k
from tallies
group by result_id, k
