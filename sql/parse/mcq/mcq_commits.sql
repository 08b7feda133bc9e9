-- Whether a candidate is a commitment, going by the words around it.
create macro mcq_commits(rule, lead_up, phrase, label, trail, slot, options) as
    case
        -- Past the last option, only "the answer is (K)" is meant as a label.
        when slot is null and not (rule = 'stated' and regexp_matches(phrase, '\([A-WYZ]$') and starts_with(trail, ')'))
            then false
        when regexp_matches(
            lead_up, mcq_disowning() || '(?i:answer(?: choice| option)?)\W*(?:is|would be|were)?\W*(?:option )?\w+$'
        ) then false
        when regexp_matches(lead_up, '(?i)(?:\b(?:if|whether|unless|suppose|doubt|maybe|perhaps)|(?:not|n''t) (?:think|believe|sure))'
            || '(?: that)? it(?:''s| is| \w+ be)\W*(?:option )?\w$') then false
        -- the second half of a hedge
        when regexp_matches(lead_up, '^[)}$*]*,? (?:or|and) \W*(?:boxed\W*)?\w+$') then false
        when not mcq_fits_rule(rule, lead_up, label, trail, options[slot]) then false
        when rule in ('endorsed', 'last_line') then true
        when mcq_is_listed(phrase, label, trail) then false
        -- "Answer: A is wrong because"
        when regexp_matches(trail, '^[)*]*,? (?:which )?(?:is (?:incorrect|wrong|false)|(?:is|does|can) ?n[o'']t)\b')
            and not regexp_matches(phrase, '\b(?:is|be)\b') then false
        -- "the answer would be (B) if the profit were higher"
        when contains(phrase, 'would be') and regexp_matches(trail, '^[^.,\n]* if [^.,\n]*\b(?:were|was|had)\b') then false
        -- "\boxed{e}", when e is an option's value
        when label >= 'a' and list_contains(options, label) then false
        when regexp_matches(trail, '^(?:\)\.|\.?\s*$)') then true
        when mcq_quotes_option(trail, options[slot]) then true
        when mcq_is_not_a_label(label, trail) then false
        -- "The answer is B cells", "The answer is E. coli": the start of an option's text
        when options is not null and regexp_matches(trail, '^[.,]? \w')
            then not list_bool_or(list_transform(
                options, lambda option: starts_with(option, label || regexp_extract(trail, '^[.,]? \w+'))
            ))
        else true
    end;
