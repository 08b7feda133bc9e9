-- A text's words and numbers in lower case, each between spaces, so that `contains` finds whole ones.
create macro audit_words(text) as
    (' ' || lower(text) || ' ')
        .regexp_replace('(\d),(\d\d\d)', '\1\2', 'g')
        .regexp_replace('\.+(\D)', ' \1', 'g')
        .regexp_replace('[^\pL\pN.]+', ' ', 'g')
