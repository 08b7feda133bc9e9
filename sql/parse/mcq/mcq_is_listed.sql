-- Whether a label heads one line of a list of options: an echo of the question, or a walk through them.
create macro mcq_is_listed(phrase, label, trail) as
    regexp_matches(phrase, '(?:^|\n)[\s*(#-]*(?i:option |choice )?\w+$')
    and (
        regexp_matches(trail, '^(?:[.):][^\n]*)?\n\s*[-*( ]*(?i:option |choice )?(?:[A-Z]|[IVX]+)[.):]')
        or (
            label in ('A', 'a', 'I', 'i', '1')
            and not regexp_matches(phrase, '\b(?:is|be)\b')
            and regexp_matches(
                regexp_replace(trail, '(?is)\b(?:explanation|other (?:options|choices))\b.*', ''),
                '(?i)^\**[.):].*(?:\s|(?s:.*)\n)[-*( ]*(?:option |choice )?(?:B|II|2)[.):]'
            )
        )
    );
