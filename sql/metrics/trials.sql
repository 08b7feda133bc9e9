-- One row per generation: the part of `graded` that the metrics read, keyed by number, since storing text is
-- the dearest step of scoring. `expected` is false where the item lacks the condition's slot.
create or replace table trials as
select
    row_id,
    conditions.arm_id,
    arm_item_id,
    condition_id,
    seed,
    min_options <= slots as expected,
    correct,
    choice,
    answer is null as unparsed,
    parser_graded,
    order_key
from graded
-- Every row finds its match. Outer joins keep the planner from joining on the item alone first.
left join conditions using (run, dataset, arm, variant, seed)
left join arm_items on arm_items.arm_id = conditions.arm_id and arm_items.item = graded.item
