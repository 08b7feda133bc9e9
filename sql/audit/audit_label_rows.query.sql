-- One row per label in $1, a JSON list, and generation that it may mean. A sample_id decides alone.
-- Otherwise every part of the key that the label gives must fit, where a spreadsheet may have turned
-- the item 007 into 7, or guarded a name with an apostrophe.
with written as (
    select unnest(
        from_json(
            $1,
            '[{"position": "bigint", "sample_id": "varchar", "run": "varchar", "dataset": "varchar",
            "item": "varchar", "arm": "varchar", "variant": "varchar", "seed": "varchar"}]'
        ),
        recursive := true
    )
),

by_id as (
    select position, row_id
    from written
    join audit_sample_ids using (sample_id)
    join (select row_id, run as its_run from generations) using (row_id)
    qualify row_number() over (partition by position order by its_run = run desc nulls last, row_id) = 1
),

by_key as (
    select position, row_id, written.item = known.item as is_exact
    from written
    join generations as known on audit_loose(written.item) = audit_loose(known.item)
    where sample_id is null
        and audit_loose(known.run) = audit_loose(coalesce(written.run, known.run))
        and audit_loose(known.dataset) = audit_loose(coalesce(written.dataset, known.dataset))
        and audit_loose(known.arm) = audit_loose(coalesce(written.arm, known.arm))
        and audit_loose(known.variant) = audit_loose(coalesce(written.variant, known.variant))
        and known.seed::varchar = audit_loose(coalesce(written.seed, known.seed::varchar))
    qualify is_exact = max(is_exact) over (partition by position)
)

select position, row_id, run, dataset, item, arm, variant, seed, kind, n_options, if(kind = 'qa', response, null) as response
from (from by_id union all select position, row_id from by_key)
join generations using (row_id)
order by position, row_id
