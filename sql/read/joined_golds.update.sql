-- Gives staged rows what --gold says of their items.
update staged_rows
set dataset = joined.dataset, kind = joined.kind, category = joined.category, cluster = joined.cluster,
    question = joined.question, options = joined.options, gold = joined.gold, aliases = joined.aliases
from joined_golds as joined
where staged_rows.rowid = joined.row_id and joined.gold_row is not null
