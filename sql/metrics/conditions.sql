-- One row per run, dataset, arm, variant and seed. Items with fewer than min_options options are not
-- expected here. An archive says so; elsewhere it shows in the rows, when a condition puts gold in one
-- slot for every item that has that slot, and the arm's conditions differ in the slot. A variant of such an
-- arm that is named for a slot which no item has, as in a short lm-eval log, is that slot.
create or replace table conditions as
with gold_slots as materialized (
    select
        run, dataset, arm, variant, seed,
        if(kind = 'mcq', ascii(gold) - 64, null) as slot,
        max(n_options) as most_options
    from generations
    group by all
),

observed as materialized (
    select
        run, dataset, arm, variant, seed,
        if(count(*) filter (slot < last_slot and most_options >= last_slot) = 0, max(slot), null) as slot,
        if(regexp_full_match(variant, '[A-Z]'), ascii(variant) - 64, null) as named_slot,
        named_slot > max(most_options) and getvariable('profile') is null as past_every_item
    from (
        select *, max(slot) over (partition by run, dataset, arm, variant, seed) as last_slot
        from gold_slots
    )
    group by run, dataset, arm, variant, seed
),

inferred as (
    select
        run, dataset, arm, variant, seed,
        case
            when past_every_item and count(distinct slot) filter (slot = named_slot) over whole_arm > 1
                then named_slot
            when min(slot) over whole_arm < max(slot) over whole_arm then slot
        end as min_options
    from observed
    window whole_arm as (partition by run, dataset, arm)
)

select
    row_number() over (order by run, dataset, arm, try_cast(variant as double), variant, seed)::integer
        as condition_id,
    dense_rank() over (order by run, dataset, arm)::integer as arm_id,
    run, dataset, arm, variant, seed,
    coalesce(declared.min_options, inferred.min_options, 0) as min_options,
    declared.min_options is not null as declared
from inferred
full join (
    from staged_conditions where rowid not in (select row_id from out_of_scope where staged = 'staged_conditions')
) as declared using (run, dataset, arm, variant, seed)
