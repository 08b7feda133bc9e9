-- One gold answer, from a bare answer, a whole solution with a box, or GSM8K's `#### 18`.
create macro math_gold(text) as
    nullif(trim(coalesce(
        regexp_extract_all(text, math_box_pattern(), 1)[-1],
        regexp_extract_all(text, '####\s*([^\n]+)', 1)[-1],
        text
    ), '$ '), '');
