-- One row per run, dataset and arm that another run of its leaderboard lacks. Empty outside a report.
create or replace table uncommon_arms (run varchar, dataset varchar, arm varchar)
