-- The value that one sentence states: the formula after its last "is", or its only number.
create macro math_stated(sentence) as
    case
        when regexp_matches(sentence, '(?i)\b(?:if|when|whether|need|let|must|not|no)\b') then null
        else coalesce(
            list_filter(
                [regexp_extract(sentence, '^(?:.* (?:is equal to|is|are|equals):?|\w+, *) (.*)', 1)],
                lambda value: math_is_formula(value)
            )[1],
            math_only_number(sentence)
        )
    end;
