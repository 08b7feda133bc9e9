-- The scan with which the default parser settles plain responses. A test holds it to mcq_candidates.
create macro mcq_plain_statement() as '(?:\b(?:answer is|Answer:|ANSWER:) (?:\([A-Z]\)|[A-Z]\b)|\\boxed\{[A-Z]\})';

-- A plain statement, and then the end of the response or the start of run-on.
create macro mcq_plain_ending() as
    '(?:' || mcq_plain_statement() || '(?:\}?\s*\\[)\]]|\$+)?(?:\.?\s*$|\.\s*(?:Now, (?:let''s ?)?)?' || run_on_pattern() || '))';

create macro mcq_head(text) as regexp_extract(
    text,
    '^(?s:.*?)(?:' || mcq_in_latin(concat_ws(
        '|',
        '(?:(?:answer |\b)is:?\s*(?:\\[(\[]|\$+)\s*)?' || mcq_plain_ending(),
        thinking_start_pattern(), thinking_end_pattern(), run_on_pattern(), mcq_scan('[A-Za-z]')
    )) || '|' || mcq_other_script() || '|' || wide_pattern() || ')'
)
