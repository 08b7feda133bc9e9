-- Pattern: a label marked as one by a parenthesis, bold type or a word such as "option".
create macro mcq_marked(label) as
    '(?:(?:\(|\*\*\(?)[A-Z]|\**(?:the )?(?:answer choice|[Oo]ption|[Cc]hoice|[Aa]nswer)[ *(]+' || label || ')';
