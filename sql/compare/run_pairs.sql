-- One row per pair of runs whose difference, B minus A, is wanted.
create or replace table run_pairs (pair_id integer, run_a varchar, run_b varchar)
