-- The citation in a finished text that cites one letter only and denies nothing about it, else null.
create macro mcq_only_cited(text) as
    case
        when not regexp_matches(text, '[.)!?][*"]*\s*(?:The answer is[ (.]*)?$') then null
        when not regexp_matches(text, mcq_citation()) then null
        when list_unique(
            list_transform(regexp_extract_all(text, mcq_citation()), lambda cited: rtrim(cited, '). ')[-1])
        ) > 1 then null
        when regexp_matches(text, mcq_declines()) then null
        -- a walk through the options that got no further than the first
        when regexp_matches(text, '(?i:\blet(?:.s| me)\b)[^\n]*\s*\*\*A[.)] ') then null
        when regexp_matches(text, '(?i:\b(?:not|no|unlike|out|if)\b)[^.\n]*' || mcq_citation()) then null
        when regexp_matches(text, mcq_citation() || '[^.,\n]*(?:\b(?:not|incorrect|wrong|false)\b|n''t)') then null
        else regexp_extract(text, mcq_citation()).regexp_replace('^(?:[\s*"]+|[a-z]{2} )|\.? $', '', 'g')
    end;
