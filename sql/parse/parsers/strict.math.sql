-- One row per response that holds a box: the last complete one.
-- version: 1
with boxes as (
    select row_id, regexp_extract_all(response, math_box_pattern())[-1] as matched
    from responses
)

select
    row_id,
    nullif(trim(regexp_extract(matched, math_box_pattern(), 1)), '') as answer,
    'box' as rule,
    matched,
    false as conflict
from boxes
where matched is not null
