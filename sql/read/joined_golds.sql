-- One row per staged row that takes its gold from --gold, with that gold's row if there is one.
-- Datasets must match only where both sides name theirs, and one names several.
create or replace table joined_golds as
with asking as (
    select rowid as row_id, * from staged_rows semi join joined_sources using (source_id)
),

naming as (
    select min(datasets) > 0 and max(datasets) > 1 as by_dataset
    from (
        select count(distinct lower(dataset)) as datasets from asking where dataset <> 'default'
        union all
        select count(distinct lower(dataset)) from staged_golds
    )
),

keyed as (
    select staged_golds.rowid as gold_row, staged_golds.*, if(by_dataset, lower(dataset), '') as part
    from staged_golds, naming
),

golds as (
    select
        *,
        max(gold_row) over same_id as last_row,
        count(distinct hash(gold, options, dataset)) over same_id > 1 as clashes,
        coalesce(options[ascii(option_letter(gold)) - 64], gold) as gold_text
    from keyed
    window same_id as (partition by part, item)
    qualify gold_row = min(gold_row) over same_id
)

select
    asking.row_id,
    asking.run,
    asking.item,
    by_dataset,
    golds.gold_row,
    golds.last_row,
    golds.clashes,
    if(asking.dataset = 'default', coalesce(golds.dataset, 'default'), asking.dataset) as dataset,
    coalesce(golds.kind, asking.kind) as kind,
    coalesce(golds.category, asking.category) as category,
    coalesce(golds.cluster, asking.cluster) as cluster,
    coalesce(asking.question, golds.question) as question,
    asking.question <> golds.question as has_other_question,
    coalesce(asking.options, golds.options) as options,
    coalesce(golds.aliases, asking.aliases) as aliases,
    -- A row that shows the options in another order has its gold under another letter.
    case
        when asking.options <> golds.options then chr(64 + list_position(asking.options, gold_text))
        when asking.arm = 'order' and (asking.options is null or golds.options is null) then null
        else coalesce(golds.gold, '')
    end as gold
from asking
cross join naming
left join golds on golds.item = asking.item and golds.part = if(by_dataset, lower(asking.dataset), '')
