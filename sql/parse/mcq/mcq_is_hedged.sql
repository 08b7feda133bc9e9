-- Whether the text after a label offers further options beside it.
create macro mcq_is_hedged(trail) as regexp_matches(
    trail,
    -- "A or B", "(A), or possibly (B)"
    '^[)\]}*$''"]*,? \(?(?:or|and/or) (?:(?:possibly|maybe|perhaps|option|choice) )*(?:\\boxed|[(\[{*$''"])*(?:[B-HJ-Zb-hj-z]|[IVX]{2,}|\d\d?|[AIai](?:[^\w ]|$| or | dep))(?:\b|\W|$)'
    -- "A, C and D", "A/B", but not "B, and C is wrong"
    || '|^[)\]}*$''"]*(?:(?:,? and |, ?| ?[/&] ?| )(?:option )?[(\[*$''"]*(?:[A-Z]|[IVX]{2,})[)\]}*$''"]*)+(?:[.}]| *\n| *$|,? or |, as | are | both)'
    -- "(A) 5 m or (B) 6 m"
    || '|^[).:] (?:[^.\n(]|\.\d)*,? (?:or|and) (?:option )?(?:\([A-Z]\)(?:[^ ]| [^a-z]|$)|[B-Z][.)] \d)'
    || '|^\) ?(?:,|and) \([a-z]\)'
);
