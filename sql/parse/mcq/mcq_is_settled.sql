-- Whether the simple `ending` of `head` is all that reading the response in full would find.
create macro mcq_is_settled(response, head, ending) as
    case
        when strlen(head) = strlen(response) then true
        -- The head stops short: at run-on, which must not turn out to lie inside a think block.
        when not regexp_matches(ending, mcq_run_on() || '$') then false
        when contains(response, '<') or contains(response, '[/') or contains(response, '◁')
            then not regexp_matches(response, thinking_end_pattern())
        else true
    end;
