-- Pattern: a simple statement and what cannot change its reading: the end of the response, perhaps
-- after bare restarts, or the start of run-on.
create macro mcq_simple_ending() as
    mcq_simple_statement() || '(?:\}?\s*\\[)\]]|\$+)?'
    || '(?:\.?\s*$|(?:\.\s+(?:(?:Final )?[Aa]nswer: )?The answer is \([A-J]\))+\.\s*$|\.\s*(?:Now, (?:let''s ?)?)?' || mcq_run_on() || ')';
