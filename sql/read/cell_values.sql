-- What a cell means, whichever format it came from. A cell is text: a number as it was written, a list as
-- JSON. Each macro gives null for a cell that is blank, or that it cannot read.
create macro cell_is_blank(cell) as regexp_full_match(cell, '(?i)[\s\pZ]*(nan|\[\s*\])?[\s\pZ]*');

create macro cell_name(cell) as
if(
    regexp_full_match(cell, '(?s)[!-~](.*[!-~])?'),
    cell,
    nullif(regexp_replace(cell, '^[\s\v\x1c-\x1f\x85\pZ]+|[\s\v\x1c-\x1f\x85\pZ]+$', '', 'g'), '')
);

create macro cell_whole_number(cell) as
try_cast(regexp_extract(cell, '^[\s\pZ]*([-+]?\d+)(\.0*)?[\s\pZ]*$', 1) as bigint);

create macro cell_number(cell) as
nullif(try_cast(regexp_replace(regexp_replace(cell_name(cell), '^0,(\d+)$', '0.\1'), '%$', 'e-2') as double), 'nan');

create macro cell_truth(cell) as
case
    when lower(cell_name(cell)) in ('true', 'yes', '1', '1.0', 'correct', 'right', 'pass', 'passed') then true
    when lower(cell_name(cell)) in ('false', 'no', '0', '0.0', 'incorrect', 'wrong', 'fail', 'failed') then false
end;

create macro cell_texts(cell) as
if(cell_is_blank(cell), null, [coalesce(cell_name(text), '') for text in try(json_transform(cell, '["varchar"]'))]);

-- The cast takes what is not JSON, such as Python's list of texts, and is several times slower.
create macro cell_numbers(cell) as
if(cell_is_blank(cell), null, [
    nullif(number, 'nan') for number in coalesce(try(json_transform_strict(cell, '["double"]')), try(cell::double[]))
]);

create macro cell_whole_numbers(cell) as
if(regexp_matches(cell, '\.0*[1-9]|[eE]|\[\s*\]'), null, try(json_transform_strict(cell, '["bigint"]')));

-- pandas writes 1969 as 1969.0 in any column that has a blank.
create macro without_point_zero(text) as
if(ends_with(text, '.0'), regexp_replace(text, '^(-?\d+)\.0$', '\1'), text);

-- A short answer is compared as text, and `2.0` may have been meant, so both spellings are accepted.
create macro short_answer(text, kind) as if(kind = 'qa', without_point_zero(text), text);

create macro short_aliases(aliases, gold, kind) as
if(
    kind = 'qa',
    nullif(list_concat(
        aliases,
        [without_point_zero(alias) for alias in aliases if alias <> without_point_zero(alias)],
        if(gold <> without_point_zero(gold), [gold], null)
    ), []),
    aliases
);

-- A line break in a CSV cell is the same on every system.
create macro delimited_cell(cell) as
if(contains(cell, chr(13)), regexp_replace(cell, '\r\n?', chr(10), 'g'), coalesce(cell, ''))
