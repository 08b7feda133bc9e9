-- One response without its thinking: closed blocks, all before a closing tag that lacks its
-- opening one, and all after a tag that never closes.
create macro math_visible(response) as
    if(
        regexp_matches(response, math_think_tag(false) || '|' || math_think_tag(true)),
        response
            .regexp_replace('(?s)' || math_think_tag(false) || '.*?' || math_think_tag(true), E'\n', 'g')
            .regexp_replace('(?s)^.*' || math_think_tag(true), '')
            .regexp_replace('(?s)' || math_think_tag(false) || '.*', ''),
        response
    );
