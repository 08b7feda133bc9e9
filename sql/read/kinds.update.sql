-- Gives staged rows the kind inferred for their dataset.
update staged_rows
set kind = inferred.kind
from inferred_kinds as inferred
where staged_rows.kind is null and staged_rows.run = inferred.run and staged_rows.dataset = inferred.dataset
