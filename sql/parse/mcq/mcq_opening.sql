-- Pattern: a label that opens the response.
create macro mcq_opening(label) as
    '^(?:' || mcq_markup() || '|#|<\|?\w\w+\|?>|```[a-z]+\n|(?i:option|choice|answer|it''s|it is|I think|I believe) )*\b' || label || '\b';
