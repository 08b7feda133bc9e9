-- The number in a sentence such as "She earns $18 a day", or null if it holds any other mathematics or a doubt.
create macro math_only_number(sentence) as
    case
        when not regexp_matches(
            sentence,
            '(?i)n.t\b|\b(?:no|not|if|than|least|most|need|needs|let|first|next|step|of the|half|twice|times'
            || '|negative|minus|plus|root|squared|cubed|pi|hundred|thousand|[mb]illion|divisible|multiple)\b'
            || '|\b(?:is|are) [a-z]'
        ) then nullif(
            regexp_extract(
                sentence,
                '^[a-zA-Z ,''’]+ [*$]*(?:\\\()?(?:\\\$)?(-?\d(?:[\d,./]*\d)?%?)(?:\\\))?[*$]*(?: [a-zA-Z ''’]+)?$',
                1
            ),
            ''
        )
    end;
