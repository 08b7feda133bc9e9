-- What lies between the matches of `pattern`, and those matches, in turn.
create macro marked_turns(text, pattern) as
    string_split(regexp_replace(replace(text, chr(1), ' '), pattern, chr(1) || '\0' || chr(1), 'g'), chr(1))
