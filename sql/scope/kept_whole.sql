-- One row per run, dataset and arm that takes no part in sharing, and loses nothing by it. Empty outside a report.
create or replace table kept_whole (run varchar, dataset varchar, arm varchar)
