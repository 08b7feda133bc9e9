-- Tests for the cells that only Python reads as they were written. Each may err towards true.

-- DuckDB gives a JSON number, list or object in its own spelling, which text may resemble.
create macro may_be_float(cell) as
if(strlen(cell) < 40, regexp_full_match(cell, '(?i)-?(\d+\.\d+|\d(\.\d+)?e[-+]?\d{1,3}|nan|inf(inity)?)'), false);

create macro may_be_nested(cell) as if(starts_with(cell, '[') or starts_with(cell, '{'), json_valid(cell), false);

create macro may_hold_floats(cell) as if(may_be_nested(cell), regexp_matches(cell, '(?i)[\[,:]-?(\d+[.e]|nan|inf)'), false);

create macro nests_beyond(cell, levels) as
if(
    may_be_nested(cell),
    not regexp_full_match(
        cell,
        repeat('(?:[^"\[\]{}]|"(?:[^"\\]|\\.)*"|[\[{]', levels) || '(?:[^"\[\]{}]|"(?:[^"\\]|\\.)*")*'
            || repeat('[\]}])*', levels)
    ),
    false
);

-- A blank, or JSON that lists only texts or only whole numbers.
create macro is_list_of_texts(cell) as
regexp_full_match(cell, '|\[\]|\[\s*("(?:[^"\\]|\\.)*"\s*,\s*)*"(?:[^"\\]|\\.)*"\s*\]|\[(-?\d+,)*-?\d+\]');

create macro may_have_labels(options) as
regexp_matches(options[1], '^[(\[]?[Aa][).:\]]') and regexp_matches(options[2], '^[(\[]?[Bb][).:\]]');

-- Files joined with `cat` repeat the header, or have a byte order mark at the seam.
create macro may_start_a_file(first_cell, first_name) as
coalesce(first_cell, '') = first_name or starts_with(first_cell, chr(65279));

-- In TSV written without quoting, a quote may take in the rows that follow.
create macro may_hold_rows(cell) as contains(cell, chr(9)) and contains(cell, chr(10));

create macro may_list_answers(gold, kind) as
if(regexp_matches(gold, '^[\s\pZ]*[\[({]'), lower(kind) like '%qa%' or regexp_matches(gold, '["'']'), false)
