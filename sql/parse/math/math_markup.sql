-- Boxes, JSON and delimiters: how an answer is set off, and how to take it out.

-- A pattern for text whose braces balance, nested up to 12 deep. `\{` and `\}` are not braces.
create macro math_braced() as
    repeat('(?:[^{}\\]|\\[\s\S]|\{', 12) || '[^{}]*' || repeat('\})*', 12);

-- A pattern for one complete box: `\boxed{…}` with balanced braces, or `\boxed 9`.
-- Like the other search patterns it captures nothing, which keeps RE2 on its fast path.
create macro math_box_pattern() as
    '(?:\\(?:boxed|fbox|framebox)|\x08oxed)(?:\s*\{' || math_braced() || '\}| +-?\d+(?:\.\d+)?)';

-- A pattern for a box, or for several that form one list: `\boxed{2}$ and $x = \boxed{3}`.
create macro math_boxes_pattern() as
    math_box_pattern()
    || '(?:(?:[ $]|\\[() ,;]|\\quad)*(?:,|(?:, *)?(?:and|or|\\text\{ *(?:and|or) *\}))'
    || '(?:[ $]|\\[() ,;]|\\quad)*(?:[a-zA-Z](?:_\d)? *= *)?' || math_box_pattern() || ')*';

-- What the boxes in a text hold, as one comma-separated list. Null if there is no box.
create macro math_unbox(text) as
    list_aggregate(
        list_transform(
            regexp_extract_all(text, math_box_pattern()),
            lambda box: trim(
                regexp_replace(box, '(?s)^[\\\x08][a-z]+\s*(?:\{(.*)\}|(.*))$', '\1\2'), E' \n\r'
            )
        ),
        'string_agg',
        ', '
    );

-- One answer without the bold type, math delimiters and full stop around it. Null if nothing is left.
create macro math_unwrap(text) as
    nullif(
        regexp_replace(
            regexp_replace(replace(text, '...', '…'), '^(?:[ \r\n`]|\*\*)+|(?:[ \r\n`]|\*\*|[.。])+$', '', 'g'),
            '^(?:\$\$? *((?:[^$\\]|\\[\s\S])*?)[.\s]*\$\$?'
            || '|\\[(\[]\s*((?:[^\\]|\\[^()\[\]])*?)[.\s]*\\[)\]])$',
            '\1\2'
        ).trim(E' \n\r'),
        ''
    );

-- The text of one JSON value. One that is malformed, or holds LaTeX with single backslashes
-- (where `\frac` is no form feed), is kept as written.
create macro math_json_text(value) as
    coalesce(
        case
            when regexp_full_match(value, '"(?:[^"\\]|\\["\\/]|\\u[0-9a-fA-F]{4}|\\n[^a-z"\\]|\\n\b)*"')
                then try(json_extract_string(value, '$'))
        end,
        case
            when starts_with(value, '[') and contains(value, '"')
                then replace(replace(value[2:-2], '"', ''), '\\', '\')
        end,
        regexp_replace(value, '(?s)^["''](.*)["'']$', '\1')
    );

-- The text of a field that the rule `json` matched.
create macro math_json_field(matched) as
    math_json_text(
        matched
            .regexp_replace('^[{,]?\s*(?:["'']?[a-zA-Z_ ]+["'']?\s*:\s*)+', '')
            .regexp_replace('^"([^"]*?)\s*\}[\s`]*$', '"\1"')
            .regexp_replace('(?s)^([^"''\[].*?)(?:,? *\n|, *"|\s*\})$', '\1')
    );

-- One gold answer, from a bare answer, `$…$`, a whole solution with a box, or GSM8K's `#### 18`.
create macro math_gold(text) as
    math_unwrap(coalesce(
        math_unbox(regexp_extract_all(text, math_boxes_pattern())[-1]),
        nullif(regexp_extract(text, '####([^\n]+)\s*$', 1), ''),
        text
    ));
