-- One gold answer, from a bare answer, `$…$`, a whole solution with a box, or GSM8K's `#### 18`.
create macro math_gold(text) as
    math_unwrap(coalesce(
        math_unbox(regexp_extract_all(text, math_boxes_pattern())[-1]),
        nullif(regexp_extract(text, '####([^\n]+)\s*$', 1), ''),
        text
    ));
