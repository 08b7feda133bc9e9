-- One row per dataset, arm and reason for leaving something out of a comparison.
with arms as (
    select dataset, arm, bool_or(shared) as any_shared
    from shared_conditions
    group by dataset, arm
),

left_out as (
    select
        dataset,
        arm,
        if(any_shared, 'condition', 'arm') as reason,
        if(seed = 0, variant, if(variant = 'default', '', variant || ' ') || 'seed ' || seed) as name
    from shared_conditions
    join arms using (dataset, arm)
    where not shared

    union all

    select dataset, arm, exclusion, item
    from shared_items
    where exclusion is not null
)

select dataset, arm, reason, count(*) as count, list(name order by length(name), name)[:5] as examples
from left_out
group by dataset, arm, reason
order by dataset, list_position(['prompt', 'order', 'seed'], arm) nulls last, arm, reason
