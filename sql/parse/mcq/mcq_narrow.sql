-- A text with each special space and full-width form as its ASCII character. Positions do not move.
create macro mcq_narrow(text) as
    (case
        -- `translate` builds its table anew for each text.
        when regexp_matches(text, '[\x{ff01}-\x{ff5e}]') then translate(
            text,
            array_to_string(list_transform(range(65281, 65375), lambda code: chr(code::integer)), ''),
            array_to_string(list_transform(range(33, 127), lambda code: chr(code::integer)), '')
        )
        else text
    end).regexp_replace(mcq_wide_character(), ' ', 'g');
