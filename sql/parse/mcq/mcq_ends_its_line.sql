-- Whether nothing follows a label on its line, but perhaps its option's text.
create macro mcq_ends_its_line(trail, option) as
    regexp_matches(trail, '^[)*]*[.!]?\** *(?:\n|$)')
    or (mcq_quotes_option(trail, option) and strlen(split_part(trail, chr(10), 1)) < strlen(option) + 9);
