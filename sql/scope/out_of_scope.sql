-- One row per staged row, item or condition that does not count now: what is set aside, and what the chosen
-- runs do not share, which unshared.insert adds. An item here is no longer expected where it has no rows.
create or replace table out_of_scope as
from set_aside
