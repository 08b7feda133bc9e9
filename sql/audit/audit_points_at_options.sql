-- Whether an option refers to others by their place or letter, so that a swap changes what it means.
-- "None of these" does not: it means the same in any slot.
create macro audit_points_at_options(option, n_options) as
    regexp_matches(
        option,
        '(?i:\b(?:all|none|both|n?either|any|each|one|two|some) (?:of (?:the |those )?|the )(?:\w+ ){0,2}?'
        || '(?:above|below|foregoing|preceding)(?:\W*$|[,;]| (?:are|is|except|and|but|apply|can|could|may|would|will|have)\b)'
        || '|\b(?:above|foregoing|preceding|previous) (?:options?|choices?|answers?)\b|\b(?:none|all) of the above\b'
        || '|\b(?:both|neither) \([a-h]\) (?:and|nor) \([a-h]\))'
        || '|\b(?i:(?:same as|both|except) (?:option|choice|answer)|options|choices|answers) \(?[A-H]\b'
    )
    or (
        regexp_full_match(
            option,
            '(?i)(?:(?:both|n?either|only) )?(?:\(?[a-z]\)?, ?)*\(?[a-z]\)?,? (?:and|n?or|&) \(?[a-z]\)?'
            || '(?: only| above| are (?:both |all )?(?:correct|true|right))?\W*'
        )
        and list_max(regexp_extract_all(upper(option), '\b[A-Z]\b')) <= chr(64 + n_options)
        and list_min(regexp_extract_all(upper(option), '\b[A-Z]\b')) < 'I'
    )
