-- One row per dataset, arm and way in which run $b lacks rows that run $a has: the whole `arm`, an `item`, or a
-- `condition` of an item that it has. Reason `prompt` is for rows that both have, and that were asked differently.
with theirs as (
    select dataset, arm, item, variant, seed, prompt, options from usable_rows where run = $a
),

ours as materialized (
    select dataset, arm, item, variant, seed, prompt, options, true as held from usable_rows where run = $b
),

reasons as (
    select
        dataset, arm, item,
        case
            when held then if(
                theirs.prompt <> ours.prompt and text_key(theirs.prompt) <> text_key(ours.prompt)
                    or theirs.options <> ours.options
                    and text_key(array_to_string(theirs.options, '|')) <> text_key(array_to_string(ours.options, '|')),
                'prompt',
                null
            )
            when (dataset, arm, item) in (select (dataset, arm, item) from ours) then 'condition'
            when (dataset, arm) in (select (dataset, arm) from ours) then 'item'
            else 'arm'
        end as reason
    from theirs
    left join ours using (dataset, arm, item, variant, seed)
)

select dataset, arm, reason, count(distinct item) as items, min(item) as example
from reasons
where reason is not null
group by dataset, arm, reason
order by dataset, arm, reason
