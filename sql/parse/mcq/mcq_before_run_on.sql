-- The text up to the first run-on that follows an answer, be it a letter, a value or "not listed".
create macro mcq_before_run_on(text) as
    case
        when not regexp_matches(text, mcq_run_on()) then text
        else regexp_extract(
            text,
            '(?s)^(?:[\s*(]*[A-PR-Z](?:[.):*\n].*?)??'
            || '|.*?(?:(?i:answer)\W* is:?\s+\S|(?i:answer)\W*:\W*[A-Z]\b|\\boxed|\b(?:is|to|option) \([A-Z]\)).*?)'
            || mcq_run_on() || '|^.*'
        ).regexp_replace(mcq_run_on() || '$', '')
    end;
