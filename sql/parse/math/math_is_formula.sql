-- Whether one text is a finished piece of mathematics, perhaps with words for its unit after it.
create macro math_is_formula(text) as
    regexp_full_match(
        regexp_replace(
            text,
            '\\(?:text[a-z]*|mbox|mathrm|begin|end) *\{[^{}]*\}|\\[a-zA-Z]+'
            || '|\b(?:(?:arc)?(?:sin|cos|tan)|cot|sec|csc|log|exp|and)\b|sqrt',
            'x',
            'g'
        ),
        '(?:[a-zA-Z]{0,2}[^a-zA-Z?\x{400}-\x{1fff}\x{3040}-\x{d7ff}])*[a-zA-Z]{0,2}'
        || '(?:[\d)\]}$%°²³!|*] ?[a-zA-Z.\x{3040}-\x{d7ff}]+(?:[ /][a-zA-Z.]+)*)?'
    )
    and regexp_matches(text, '[\d²³¼-¾α-ω∞∅ℝ]|\\[a-z]|^[-(]?[a-zA-Z]\)?$|[a-zA-Z] *[-+/^=<>,] *[a-zA-Z]')
    and not regexp_matches(text, '(?i)\b(?:is|are|if|we|so|to|then|and|or|the|than|not)$|[-+*/=^,:<>\\]$')
    and length(translate(text, '{([', '')) = length(translate(text, '})]', ''));
