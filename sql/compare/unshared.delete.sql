-- Leaves only the chosen runs, with the conditions and items that they share.
delete from staged_rows
where rowid in (
    select logged.rowid from staged_rows as logged anti join chosen_runs using (run)
    union all
    select logged.rowid
    from staged_rows as logged
    anti join (from shared_conditions where shared) using (dataset, arm, variant, seed)
    union all
    select logged.rowid
    from staged_rows as logged
    anti join (from shared_items where exclusion is null) using (dataset, arm, item)
);

delete from staged_conditions
where rowid in (
    select declared.rowid
    from staged_conditions as declared
    anti join staged_rows using (run, dataset, arm, variant, seed)
);

-- From here on, an item that an archive lists is expected only in the arms that kept it.
set variable shared_only = true
