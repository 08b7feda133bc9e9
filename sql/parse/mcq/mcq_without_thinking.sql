-- The text outside think blocks. A block that never closes runs to the end, and one that never
-- opens (the chat template did that) runs from the start.
create macro mcq_without_thinking(response) as
    case
        -- Far quicker than the pattern.
        when not (
            contains(response, '<') or contains(response, '[') or contains(response, '◁')
            or contains(response, 'assistantfinal') or starts_with(response, 'analysis')
        ) then response
        when regexp_matches(response, mcq_think_start() || '|' || mcq_think_end())
            then regexp_replace(
                regexp_replace(response, '(?s)' || mcq_think_start() || '.*?(?:' || mcq_think_end() || '|$)', chr(10), 'g'),
                '(?s)^.*' || mcq_think_end(),
                ''
            )
        else response
    end;
