-- The plain statement with which `head` ends, provided that the `rest` of the response cannot change
-- its reading: it is empty, or run-on, or nothing but bare restarts. Otherwise null.
create macro mcq_plain_statement(head, rest) as
    case
        when not regexp_matches(
            rest,
            '^(?:\)|\}(?:\s*\\[)\]]|\$+)?)?\.?(?:\s*$|\s*(?:Now, (?:let''s ?)?)?' || mcq_run_on() || ')'
            || '|^\)\.(?:\s+(?:Final [Aa]nswer: )?The (?:best )?answer is \([A-J]\)\.)+\s*$'
        ) then null
        when strlen(rest) > 8 and regexp_matches(rest, mcq_think_end()) then null
        when regexp_matches(head, mcq_disowning() || '(?: is|:)\W*(?:boxed\{)?\w$') then null
        else nullif(regexp_extract(head, '(?:\b(?:answer is|Answer:|ANSWER:) \(?|\\boxed\{)[A-Z]$'), '')
    end;
