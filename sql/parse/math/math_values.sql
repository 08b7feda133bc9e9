-- What SQL can tell of one answer: whether it is mathematics at all, and which plain number it is.

-- Whether one would-be answer is empty, a template's placeholder, or a refusal.
create macro math_is_blank(answer) as
    answer is null or answer not in ('<', '>') and regexp_matches(
        answer,
        '(?i)^(?:\\boxed|\\text|\\[lc]?dots|[\s_.?…{}<>\[\]$*]|\\[ _]|your|final|answer|here)*$'
        || '|^(?:null|n/a|unknown|sorry|\\begin\{[a-z*]+\})$'
        || '|\b(?:can ?not|can.t|unable|not enough|insufficient|not computable|requires)\b|^error\b'
    );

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

-- One answer without the spacing and sizing that cannot change its meaning.
-- A space between digits stays, since `2 1/2` is not `21/2`.
create macro math_compact(answer) as
    answer
        .regexp_replace('(\\\\)|\\(?:left|right|displaystyle)\b|\\!\s*', '\1', 'g')
        .regexp_replace('\\[dtc]frac', '\\frac', 'g')
        .replace('{,}', ',')
        .replace('−', '-')
        .regexp_replace('\s*([-+=^{}()\[\]<>])\s*', '\1', 'g')
        .trim();

-- One answer without its working, name and unit: enough to tell a restatement from a change of mind.
create macro math_gist(answer) as
    math_compact(
        answer
            .regexp_replace('^[^,]*=\s*', '')
            .regexp_replace('(\d|\})(?:\^\{?\\circ\}?|°|\\?%|(?:\s|\\[ ,;])*\\text\{[^{}]*\}| [a-z]{2}[a-z ]*)$', '\1')
    );

-- One compacted answer as the digits of a numerator and denominator, or null if it is not a plain
-- integer, decimal or fraction. Digits stay text, so size is no limit. Equal decimals come out identical.
create macro math_number(compact) as
    case
        when regexp_full_match(
            compact, '[-+]?(?:\\?\$)?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)'
        ) then {
            'negative': starts_with(compact, '-'),
            'numerator': ltrim(
                regexp_replace(split_part(compact, '.', 1), '\D', '', 'g')
                || rtrim(split_part(compact, '.', 2), '0'),
                '0'
            ),
            'denominator': '1' || repeat('0', length(rtrim(split_part(compact, '.', 2), '0'))),
            'is_decimal': true
        }
        when regexp_full_match(compact, '-?(?:\d+ ?/ ?[1-9]\d*|\\frac\{\d+\}\{[1-9]\d*\})') then {
            'negative': starts_with(compact, '-'),
            'numerator': ltrim(regexp_extract(compact, '\d+'), '0'),
            'denominator': regexp_extract(compact, '(\d+)\}?$', 1),
            'is_decimal': false
        }
    end;

-- Whether two results of math_number are equal, exactly. Null if either is null, or if
-- cross-multiplying could overflow 128 bits.
create macro math_same_number(x, y) as
    case
        when x is null or y is null then null
        when x['numerator'] = '' or y['numerator'] = '' then x['numerator'] = y['numerator']
        when x['negative'] != y['negative'] then false
        when x['denominator'] = y['denominator'] then x['numerator'] = y['numerator']
        when x['is_decimal'] and y['is_decimal'] then false
        when greatest(length(x['numerator'] || y['denominator']), length(y['numerator'] || x['denominator'])) <= 38
            then x['numerator']::hugeint * y['denominator']::hugeint
                = y['numerator']::hugeint * x['denominator']::hugeint
    end;
