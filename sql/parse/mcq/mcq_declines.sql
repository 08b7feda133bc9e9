-- Pattern: words by which a text shows that it chooses nothing, whatever options it mentions.
create macro mcq_declines() as
    mcq_no_option() || '|(?i:none of the|(?:cannot|can''t|unable to) (?:\w+ly )?(?:provide|determine|answer|tell|say|be sure)'
    || '|more (?:context|information)|(?:you|please) (?:share|provide|clarify))';
