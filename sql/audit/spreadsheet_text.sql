-- A cell of a CSV file, as common/spreadsheets.py writes it.

create macro control_pattern() as '[\x00-\x08\x0b-\x1f\x7f-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}]';

-- Control characters are spelled out, so that the file cannot drive the terminal that shows it.
create macro printable_text(text) as
    if(regexp_matches(text, control_pattern()), array_to_string([
        case
            when not regexp_matches(letter, control_pattern()) then letter
            when letter = chr(13) then '\r'
            else printf(if(unicode(letter) < 256, '\x%02x', '\u%04x'), unicode(letter))
        end
        for letter in regexp_extract_all(text, control_pattern() || '|[^' || control_pattern()[2:] || '+')
    ], ''), text);

-- A spreadsheet runs a cell that starts like a formula; an apostrophe marks it as text. Numbers stay.
create macro spreadsheet_text(cell) as
    if(regexp_matches(cell, '^\s*[=+@-]') and not regexp_full_match(cell, '[-+]?\d+(\.\d+)?'), '''', '')
    || printable_text(cell)
