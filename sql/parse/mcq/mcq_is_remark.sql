-- Whether a commitment is a side remark, which stands only if nothing was chosen before it.
create macro mcq_is_remark(rule, lead_up, trail) as
    case
        -- "A would be correct for Portugal", "D is the correct answer only if"
        when rule = 'endorsed' then
            regexp_matches(trail, '^ (?:only|(?:to|for) (?:a different|another))\b')
            or (regexp_matches(trail, '^ (?:for|if|when|had)\b') and regexp_matches(lead_up, ' would be [a-z ]+$'))
        when rule not in ('stated', 'boxed', 'concluded') then false
        -- A question may ask for the worst option, and then a conclusion leads to it.
        when regexp_matches(lead_up, mcq_also_ran() || '(?i:answer|option|choice|guess)?\W*(?:is|was|would be)\W*(?:option\W+)?\w+$')
            then not regexp_matches(lead_up, '(?i)\b(?:so|thus|therefore|hence)\b[^.\n]*$')
        -- the JSON field beside the answer
        when contains(lead_up, '":') then regexp_matches(lead_up, '(?i)(?:explanation|reason\w*|rationale)": ?"[^"]*$')
        else regexp_matches(
            lead_up,
            -- the answer to an altered question, or to one part of the question
            '(?i:\b(?:if (?:[^.\n]* )?(?:were|had|meant|asked|instead)\b[^.\n]*,(?: then)? (?:the|my) (?:\w+ )?answer is'
            || '|(?:if|otherwise|(?-i:For|On|Under|Without|Had|Were))\b[^.\n]* (?:the|my) (?:\w+ )?answer would be'
            || '|answer (?:to|for) (?:part )?\([a-d]\) is'
            -- a first thought
            || '|(?:thought(?: that)?|at first(?: glance| sight)?,?|initially,?) the (?:\w+ )?answer (?:is|was|would be|seems to be)'
            || '|(?:your|earlier|previous|initial|original|first) answer was)\W*(?:boxed\W*)?\w+$)'
        )
    end;
