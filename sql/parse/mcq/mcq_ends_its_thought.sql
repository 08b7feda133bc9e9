-- Whether a text's last sentence can be taken as whole: it is closed, or the cue for an answer follows
-- it, or it ends on a value too particular to match an option by chance and is not known to be cut off.
create macro mcq_ends_its_thought(text, finish_reason) as
    not (finish_reason is not distinct from 'length' and regexp_matches(text, '\d\.$'))
    and regexp_matches(text, '(?:[.!][*"]*|\nWould you like[^\n]*\?|\\\]|\$\$|\b[Tt]he answer(?: is)?[ (:.]*|Answer:|\. The)\s*$')
    or (finish_reason is distinct from 'length' and regexp_matches(text, '(?:\bis|=) -?\w*[1-9][\w.,]*[1-9]\w*\$?\s*$'));
