-- Pattern: an answer that says the question has none. "I don't know" says something else.
create macro qa_abstention() as
    '(?i)^\W*(?:unanswerable\b|no answer\W*$|not answerable\b|not (?:stated|mentioned|specified|given|provided)(?: in the \w+)?\W*$)'
    || '|\b(?:question|this|it) (?:is (?:therefore )?\W*(?:unanswerable|not answerable)|(?:cannot|can[''’]t) be answered)\b'
    || '|^\W*(?:the answer )?(?:cannot|can[''’]t) be (?:answered|determined)\b'
    || '|\b(?:passage|context|text)(?: provided| given)? (?:does not|doesn[''’]t) '
    || '(?:say|state|mention|specify|provide|contain|give|tell|hold|include)\b[^,;]*$'
    || '|\banswer is not (?:\w+ )?in the (?:\w+ )?(?:passage|context|text)\b';
