-- Gives staged rows what --gold says of their items. The table is made anew, in its order: an update of a list
-- moves the row, and `rowid` is both a row's identity and its place in its file.
create or replace table staged_rows as
with joined as (
    select joined_golds.*
    from staged_rows
    left join joined_golds on staged_rows.rowid = row_id and gold_row is not null
    order by staged_rows.rowid
)

select own.* replace (
    coalesce(joined.dataset, own.dataset) as dataset,
    coalesce(joined.kind, own.kind) as kind,
    coalesce(joined.category, own.category) as category,
    coalesce(joined.cluster, own.cluster) as cluster,
    coalesce(joined.question, own.question) as question,
    coalesce(joined.options, own.options) as options,
    coalesce(joined.gold, own.gold) as gold,
    coalesce(joined.aliases, own.aliases) as aliases
)
from staged_rows as own
positional join joined
