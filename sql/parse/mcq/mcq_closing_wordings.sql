-- Where a text with no cue may give its answer: all of it, its first paragraph, the subject of
-- "is the correct answer", its only bold phrase after "is", or the close of its last sentence.
create macro mcq_closing_wordings(text, finish_reason) as [
    text,
    split_part(ltrim(text), chr(10) || chr(10), 1),
    regexp_extract(text, '[^.,\n]+ is the (?:correct|right|best) (?:answer|option|choice)\.?\s*$')
        .regexp_replace('^ ?(?:So|Therefore|Thus) | is the \w+ \w+\.?\s*$', '', 'g'),
    if(
        len(string_split(text, '**')) = 3,
        regexp_extract(text, '\b(?:is|are):? \*\*[^*]+(?:\*\*\.|\.\*\*)').regexp_replace('^\w+:? ', ''),
        null
    ),
    if(
        mcq_ends_its_thought(text, finish_reason),
        regexp_replace(text, '(?:\s*(?:Therefore, t|T)he(?: answer(?: is[ (:.]*)?)?|\s*\\\]|\s*Final Answer:'
            || '|\s*(?:Let me know|(?:I h|H)ope (?:this|that|it)|Feel free|Would you like)[^.!?\n]*[.!?])*\s*$', '')
            .regexp_extract(mcq_result_verb() || '(?:[^.\n=≈]|\.\S)+\.?$')
            .regexp_replace('(?s)^.*' || mcq_result_verb(), ''),
        null
    )
];
