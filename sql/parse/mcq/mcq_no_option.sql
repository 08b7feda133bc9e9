-- Pattern: a statement that no option is the answer.
create macro mcq_no_option() as
    '(?i:\banswer\W*(?:is\W+)?(?:not (?:among|listed|in|one of|an option|available|provided|given|present)|none\b'
    || '|cannot be|there is no)'
    || '|\b(?:cannot|can''t|unable to|will not|won''t) (?:\w+ly )?(?:select|choose|pick) (?:an?|any|one|the)\b'
    || '|\bnot an? (?:available |valid )?(?:option|choice)[^.\n]*\banswer is\b'
    || '|\banswer (?:is|should be) (?:[^.\n]|\.\d)*\bnot (?:among|listed|in the|one of|an option))';
