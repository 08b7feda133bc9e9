-- The label in a candidate phrase: its last word, unless a verdict or an option's text comes after it.
create macro mcq_label_of(rule, phrase) as
    case
        when rule in ('endorsed', 'last_line') then regexp_extract(phrase, '\b' || mcq_label() || '\b')
        else regexp_extract(rtrim(phrase, '_'), '[A-Za-z0-9]+$')
    end;
