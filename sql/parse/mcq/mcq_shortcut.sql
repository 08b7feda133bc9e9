-- The scan with which the default parser settles plain responses. A test holds it to mcq_candidates.
create macro mcq_plain_statement() as '(?:\b(?:answer is|Answer:|ANSWER:) (?:\([A-Z]\)|[A-Z]\b)|\\boxed\{[A-Z]\})';

-- A plain statement, and then the end of the response, the start of run-on, or one bare restart and the end.
create macro mcq_plain_ending() as
    '(?:' || mcq_plain_statement() || '(?:\}?\s*\\[)\]]|\$+)?(?:\.?\s*$|\.\s*(?:Now, (?:let''s ?)?)?' || run_on_pattern() || ')'
    || '|\banswer is \([A-Z]\)\.\s+(?:(?:Final )?[Aa]nswer: )?The answer is (?:\([A-J]\)|[A-J])\.\s*$)';

create macro mcq_head(text) as regexp_extract(
    text,
    '^(?s:.*?)(?:' || mcq_in_latin(concat_ws(
        '|',
        '(?:(?:answer |\b)is:?\s*(?:\\[(\[]|\$+)\s*)?' || mcq_plain_ending(),
        thinking_start_pattern(), thinking_end_pattern(), run_on_pattern(), mcq_scan('[A-Za-z]')
    )) || ')'
);

-- Whether that scan can have missed nothing in `text`.
create macro mcq_is_latin(text) as
    if(strlen(text) = length(text), true, not regexp_matches(text, mcq_other_script() || '|' || wide_pattern()))
