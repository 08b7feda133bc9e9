-- A pattern for the words that announce an answer: "the final answer is", "**Answer:**", or a heading.
create macro math_phrase_pattern() as
    '(?i:(?:(?:final|correct)[ *]+)?\banswer\b\**'
    || '(?:(?: to (?:the|this) (?:problem|question))? (?:is|would be|should be|must be|will be)\b[ *]*?:?| *[:：=])'
    || '|final answer\** *\r?\n|(?:#+ |\*\*)answer\** *\r?\n|答案(?:是|为)?[:：]?)';
