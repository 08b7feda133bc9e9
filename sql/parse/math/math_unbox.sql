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
