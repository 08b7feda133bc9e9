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
