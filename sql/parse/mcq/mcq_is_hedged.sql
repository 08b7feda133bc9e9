-- Whether the text after a label offers further options beside it.
create macro mcq_is_hedged(trail) as
    regexp_matches(
        trail,
        '^[)\]}*$''"]*(?:'
        -- "A or B", "(A), or possibly (B)"
        || ',? \(?(?:or|and/or) (?:(?:possibly|maybe|perhaps|option|choice) )*(?:\\boxed|[(\[{*$''"])*'
        || '(?:(?:[B-HJ-Zb-hj-z]|[IVX]{2,}|\d\d?)\b|[AIai](?:[^\w ]|$| or | depending))'
        || '| ?(?:或者?|、|和) ?\(?[A-Z]\b'
        -- "A, C and D", "A/B", but not "B, and C is wrong"
        || '|(?:(?:,? and (?:also )?|[,;] ?| ?[/&] ?| ?\\text\{ ?(?:and|or) ?\} ?| )(?:option )?(?:\\boxed|[(\[{*$''"])*(?:[A-Z]|[IVX]{2,})[)\]}*$''"]*)+'
        || '(?:\.| *\n| *$|,? or |, as | are | both))'
        || '|^\) ?(?:,|and) \([a-z]\)'
        -- a list of bare letters
        || '|^\n[-*] [A-Z] *(?:\n|$)'
        -- "**A. Lisbon** and **B. Madrid**"
        || '|^[.)] [^*\n]*\*\*,? (?:or|and) \*\*[A-Z][.)] '
    )
    -- "(A) 5 m or (B) 6 m"
    or (
        regexp_matches(trail, '^[).:] (?:[^.\n(]|\.\d)*,? (?:or|and) (?:option )?(?:\([A-Z]\)|[B-Z][.)] \d)')
        and not regexp_matches(trail, '^[^(]*\([A-Z]\) (?:is|are|was|does|do|has|would|can)')
    );
