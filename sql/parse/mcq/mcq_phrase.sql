-- The candidate with which `lead_up` ends, and the rule that found it, the firmest first. Null if none does.
create macro mcq_phrase(lead_up, place, trail) as
    case
        when regexp_matches(lead_up, mcq_boxed(mcq_label()) || '$')
            then {'rule': 'boxed', 'text': regexp_extract(lead_up, mcq_boxed(mcq_label()) || '$')}
        when regexp_matches(lead_up, mcq_stated(mcq_label(), mcq_aside()) || '$')
            then {'rule': 'stated', 'text': regexp_extract(lead_up, mcq_stated(mcq_label(), mcq_aside()) || '$')}
        when regexp_matches(lead_up, mcq_concluded(mcq_label()) || '$')
            then {'rule': 'concluded', 'text': regexp_extract(lead_up, mcq_concluded(mcq_label()) || '$')}
        when regexp_matches(lead_up, mcq_endorsed(mcq_label()) || '$')
            then {'rule': 'endorsed', 'text': regexp_extract(lead_up, mcq_endorsed(mcq_label()) || '$')}
        -- The first line of a walk is cut at its label, apart from its tick.
        when regexp_matches(lead_up, '(?:^|\n)[-*( ]*[A-Z]$') and regexp_matches(trail, '^[.):] [^.\n()]*' || mcq_tick() || '$')
            then {'rule': 'endorsed', 'text': right(lead_up, 1)}
        when regexp_matches(lead_up, mcq_displayed() || '$')
            then {'rule': 'displayed', 'text': regexp_extract(lead_up, mcq_displayed() || '$')}
        when regexp_matches(lead_up, mcq_offered() || '$')
            then {'rule': 'offered', 'text': regexp_extract(lead_up, mcq_offered() || '$')}
        when place = 1 and regexp_matches(lead_up, mcq_opening(mcq_label()) || '$')
            then {'rule': 'opening', 'text': regexp_extract(lead_up, mcq_opening(mcq_label()) || '$')}
        when trail = '' and regexp_matches(lead_up, mcq_last_line())
            then {'rule': 'last_line', 'text': regexp_extract(lead_up, mcq_last_line())}
    end;
