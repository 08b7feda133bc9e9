-- One row per response that holds a box outside its thinking: the last complete one.
-- version: 2
with found as materialized (
    select row_id, regexp_extract_all(without_thinking(response, finish_reason), math_box_pattern()) as boxes
    from responses
)

select
    row_id,
    nullif(math_unbox(boxes[-1]), '') as answer,
    'box' as rule,
    boxes[-1] as matched,
    length(list_distinct(boxes)) > 1 as conflict
from found
where length(boxes) > 0
