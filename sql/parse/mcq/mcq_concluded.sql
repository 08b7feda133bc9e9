-- Pattern: a conclusion that points at an option without calling it the answer, ending at its label.
create macro mcq_concluded(label) as
    -- "the closest is C", "the best matching option would be C"
    '(?:(?i:\b(?:closest|nearest)(?: one| match)?|\b(?:the|only) (?:[\w-]+ ){0,3}(?:option|choice)'
    || '|\b(?:option|choice|answer|one) that [^.\n]*|\bmost (?:likely|accurate|appropriate|plausible) \w+'
    || '|\b(?:actually|wait|no|so|think|mean),? it)(?: is| would be| should be| must be|''s)\b' || mcq_markup() || '*\b[A-Z]'
    -- "the most likely diagnosis is (C", "this corresponds to option C"
    || '|' || mcq_pointer() || mcq_marked(label) || ')\b';
