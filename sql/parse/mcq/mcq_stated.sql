-- Pattern: an outright statement of the answer, ending at its label.
-- "The answer is (B", "**Answer:** option B", "I would choose B".
create macro mcq_stated(label, aside) as
    '(?:' || mcq_answer_cue(aside)
    || '|(?i:\b(?:I|we)(?:''ll|''d| will| would| shall| must| should| can| am going to)?(?: have to| therefore)?'
    || ' (?:choose|select|pick|go with|go for|opt for)|\bI(?:''d| would| will) answer'
    || '|\bI(?:''m| am) going with)\b)'
    || '(?:' || mcq_markup()
    || '|(?i:,? ?(?:therefore|thus|then|clearly|definitely|actually|indeed|(?:most )?(?:likely|probably)|still'
    || '|obviously|of course),?'
    || '|(?:the )?(?:option|choice|letter|answer|number)|(?:l?a )?(?:letra|opci[oó]n)|选项)|\} )*'
    || '(?:\b|__)' || label || '(?:__)?\b';
