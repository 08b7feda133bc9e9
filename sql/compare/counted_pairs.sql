-- One row per pair of runs, dataset and arm that counts towards the overall figures of both.
create or replace view counted_pairs as
select pair_id, a.dataset, a.arm
from run_pairs
join overall_parts as a on a.run = run_a
join overall_parts as b on b.run = run_b and a.dataset = b.dataset and a.arm = b.arm
where a.counted and b.counted
