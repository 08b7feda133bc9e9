-- Whether a candidate passes the checks that are special to the rule that found it.
create macro mcq_fits_rule(rule, lead_up, label, trail, option) as
    case rule
        -- not "if (B) is correct", "neither A nor B is correct", "(B) is correct in that"
        when 'endorsed' then
            not regexp_matches(lead_up, '(?i)(?:\b(?:if|whether|nor|neither|or|statement|assume'
                || '|suppose|vitamin|plan|type|class|group|project|company|firm|point|machine|stock|investment|model'
                || '|drug|country)|\b\w\W* and) (?:option )?\(?\w\)?' || mcq_verdict() || '$')
            and not regexp_matches(trail, '^(?:ly|\?| (?:in (?:that|stating|saying)|only if|if)\b)')
            -- nor "I - Correct", which judges a statement, nor "A: Correct use of"
            and not (
                ends_with(lead_up, 'Correct')
                and (label = 'I' or (regexp_matches(trail, '^ [a-z]') and not regexp_matches(trail, '^ (?:answer|because|as|since)\b')))
            )
            and (label < 'a' or regexp_matches(lead_up, '\b\w\)?' || mcq_verdict() || '$'))
        -- not "the one to rule out is (A)", nor a formula such as "is (A + B)"
        when 'concluded' then
            not regexp_matches(lead_up, '(?i)(?:\b(?:eliminated?|ruled? out|distractors?|if it|tempting)\b[^.,\n]*'
                || '|(?:could|might|may|unlikely to)(?: also)? be (?:option )?|(?:not|n''t|never) (?:be|match|choose|select|pick|\w+ (?:to|with|by|in)) (?:option )?)\(?\b\w$')
            and not regexp_matches(lead_up, '(?i)(?:\bsecond (?:most|best)[ a-z]*|(?:main|an) alternative'
                || '|(?:one|another) (?:possibility|candidate)|another|to consider|the (?:first|second|third|next) (?:option|choice)|the second|, as) is (?:option )?\(?\w$')
            and (
                starts_with(trail, ')')
                or not regexp_matches(lead_up, '\(\w$')
                or (trail = '' and regexp_matches(lead_up, 'closest \w+ is \(\w$'))
            )
        -- the label, or its option's text, ends the line
        when 'offered' then
            if(
                regexp_matches(lead_up, 'mak(?:es|ing)(?: option)?\W+\w$'),
                regexp_matches(trail, '^[)*]* the (?:correct|right|best) (?:answer|option|choice)'),
                mcq_ends_its_line(trail, option)
            )
        -- not the start of a walk through the options, nor a variable being defined
        when 'displayed' then
            regexp_matches(trail, '^\**(?:[.):]|\s*$)')
            and (
                regexp_matches(lead_up, '\b(?:is|be|was)' || mcq_displayed() || '$')
                or (
                    mcq_quotes_option(trail, option)
                    and not regexp_matches(lead_up, '(?i)\b(?:each|let.s|following|options|choices|statements'
                        || '|incorrect|wrong)\b[^.,\n]*' || mcq_displayed() || '$')
                )
            )
        -- not "(A) is too short", nor "(a) The speed is", which starts on part of the question
        when 'opening' then
            regexp_matches(trail, '^[.:!)*$}\]"''`。]*(?:\\[)\]]|<[/|]\w+\|?>)?[ ✅✓✔]*(?:\n|$)')
            or (mcq_quotes_option(trail, option) and not regexp_matches(trail, '^[^.\n]* is (?:not|incorrect|wrong)\b'))
            or (
                label between 'A' and 'Z'
                and regexp_matches(trail, '^[)*]*(?:[.:。、]|,? (?:because|since|as)\b| [-–—(])')
                -- "A:" also opens an answer in a question-and-answer format
                and not (label = 'A' and regexp_matches(trail, '^: (?:Let|I[ '']|We |To |First|The (?:\w+ )?answer|[^\n]{40})'))
            )
            or (label between 'B' and 'Z' and regexp_matches(trail, '^\)\** [^a-z]'))
        -- not a walk through the options that was cut off at the next label
        when 'last_line' then
            ascii(regexp_extract(lead_up, '(?:^|\n)[-*( ]*([A-Z])[.):][^\n]*\s*\n[^\n]*\s*$', 1)) <> ascii(label) - 1
            -- nor a sentence that was cut off after its first letter
            and not regexp_matches(lead_up, '(?:[.!?,a-z] (?:[Oo]ption )?\(?[A-Z]\)?)$')
        else true
    end;
