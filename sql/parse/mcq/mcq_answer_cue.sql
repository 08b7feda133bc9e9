-- Pattern: words that announce the answer, up to their verb or colon. `aside` is a pattern for what
-- may come between noun and verb, as in "the answer to this question is".
create macro mcq_answer_cue(aside) as
    '(?i:(?:(?:\b|_|\\n|correct|final)answer(?:[ _](?:choice|letter|option|key))?'
    || '|\b(?:correct|right|best|final|my|chosen|selected)[ _](?:option|choice|letter|selection|response)'
    || '|\bmy (?:best |final )?(?:guess|pick))'
    || aside || '(?:[*_"''`}\\, ]|</b>|</strong>)*(?:(?:therefore|then|thus|however|I think),? )?'
    || '(?:(?:is|was|''s|(?:would|should|must|will|has (?:got )?to|seems to|appears to)(?: likely| probably)? be'
    || '|remains)\b|[:：=\n]|[-–—→] )'
    || '|<(?:(?:final_)?answer|choice)>|\[answer\]|"(?:choice|option|letter|label|prediction|result|selected)" ?:|\bans ?[:.]'
    || '|(?:respuesta|resposta|risposta|réponse|antwort|ответ)(?: corr\w+)? ?(?::|est?\b|[éè]|ist\b|lautet\b)'
    || '|答案(?:应该|\*\*)?[是为為：:]|正确选项[是为]|(?:故|答案|应该?|(?:因此|所以),?)选择?|答えは|正解は|정답[은:])';
