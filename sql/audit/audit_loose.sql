-- A name without what spreadsheets add to it or take from it: an apostrophe, and a whole number's zeros.
create macro audit_loose(name) as regexp_replace(ltrim(name, chr(39)), '^0*(\d+?)(?:\.0+)?$', '\1')
