-- Pattern: a simple statement and what cannot change its reading: the end of the response, the start
-- of run-on, or bare restarts up to the end.
create macro mcq_simple_ending() as
    '(?:' || mcq_simple_statement() || '(?:\}?\s*\\[)\]]|\$+)?(?:\.?\s*$|\.\s*(?:Now, (?:let''s ?)?)?' || mcq_run_on() || ')'
    || '|\banswer is \([A-Z]\)(?:\.\s+(?:(?:Final )?[Aa]nswer: )?The answer is (?:\([A-J]\)|[A-J]))+\.\s*$)';
