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
