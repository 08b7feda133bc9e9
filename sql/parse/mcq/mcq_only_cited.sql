-- The reading of a text that cites one option only, beside that option's own words, and never denies it:
-- "the findings point to hyperparathyroidism (F)."
create macro mcq_only_cited(letter, text, options) as
    case
        when letter is null or not coalesce(strlen(options[ascii(letter) - 64]) > 2, false) then null
        when regexp_matches(text, mcq_no_option() || '|(?i:none of the)') then null
        when regexp_matches(
            text,
            '(?:\b(?:not|no|unlike|out|if)\b[^.\n]*(?:\(|ption )[A-Z]\b|(?:\([A-Z]\)|ption [A-Z]\b)[^.,\n]*(?:\b(?:not|incorrect|wrong|false)\b|n''t))'
        ) then null
        when contains(
            mcq_plain(regexp_extract(text, '(?:[^.\n]|\.\S)*(?:\([A-Z]\)|ption \(?[A-Z]\b)(?:[^.\n]|\.\S)*')),
            mcq_plain(options[ascii(letter) - 64])
        ) then {'slot': ascii(letter) - 64, 'rule': 'only_cited', 'matched': regexp_extract(text, '\([A-Z]\)|[Oo]ption \(?[A-Z]\b\)?')}
    end;
