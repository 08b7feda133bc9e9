-- One row per usable row that takes part in sharing.
create or replace view sharing_rows as
from usable_rows
semi join chosen_runs using (run)
anti join kept_whole using (run, dataset, arm)
