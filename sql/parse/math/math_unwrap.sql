-- One answer without the bold type, math delimiters and full stop around it. Null if nothing is left.
create macro math_unwrap(text) as
    nullif(
        regexp_replace(
            regexp_replace(replace(text, '...', '…'), '^(?:[ \r\n`]|\*\*)+|(?:[ \r\n`]|\*\*|[.。])+$', '', 'g'),
            '^(?:\$\$? *((?:[^$\\]|\\[\s\S])*?)[.\s]*\$\$?'
            || '|\\[(\[]\s*((?:[^\\]|\\[^()\[\]])*?)[.\s]*\\[)\]])$',
            '\1\2'
        ).trim(E' \n\r'),
        ''
    );
