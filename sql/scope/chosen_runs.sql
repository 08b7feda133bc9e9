-- One row per run that is narrowed to what it shares with the others here. If there is any, no other run counts.
-- `every_run` is the same in all rows: whether an arm must be in every run to stay.
create or replace table chosen_runs (run varchar, every_run boolean)
