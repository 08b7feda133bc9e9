-- Whether a commitment is outright, so that a later mention in passing cannot displace it.
create macro mcq_is_firm(rule, lead_up) as
    case
        -- not "Boat A is the best choice"
        when rule = 'endorsed' then
            regexp_matches(lead_up, ' is the \w+ (?:answer|option|choice)$')
            and (
                not regexp_matches(lead_up, '\w [A-Z] is the \w+ (?:option|choice)$')
                or regexp_matches(lead_up, '(?i)\b(?:option|choice|answer|so|thus|hence|therefore|but|that|think) \w is the \w+ \w+$')
            )
        else rule in ('stated', 'boxed')
    end;
