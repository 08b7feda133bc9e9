-- Gives staged rows the kind inferred for their dataset. Rewriting the column is quicker than updating each row,
-- but can consult no table, so it comes last, for the rows that are left. An archive's rows have no gold.
update staged_rows
set kind = if(is_mixed and try_cast(gold as double) is null, 'qa', 'math')
from inferred_kinds as inferred
where staged_rows.kind is null
    and (inferred.kind = 'math' or if(is_mixed, gold <> '' and option_letter(gold) is null, false))
    and staged_rows.run = inferred.run and staged_rows.dataset = inferred.dataset;

alter table staged_rows alter kind type varchar using if(kind is null and gold <> '', 'mcq', kind)
