-- A text with each special space and full-width form as its ASCII character. Positions do not move.
create macro mcq_narrow(text) as
    translate(
        text,
        array_to_string(
            list_transform(range(65281, 65375) || range(8194, 8204) || [160, 8239, 12288], lambda code: chr(code::integer)),
            ''
        ),
        array_to_string(list_transform(range(33, 127), lambda code: chr(code::integer)), '') || repeat(' ', 13)
    );
