-- A spreadsheet runs a cell that starts like a formula; an apostrophe marks it as text. Numbers stay.
create macro spreadsheet_text(cell) as
if(regexp_matches(cell, '^\s*[=+@-]') and not regexp_full_match(cell, '[-+]?\d+(\.\d+)?'), '''' || cell, cell)
