-- The text after a label, with that option's own words masked, so that "(F) A and B" is no hedge.
create macro mcq_mask_option(trail, option) as
    if(mcq_quotes_option(trail, option), replace(trail, rtrim(option, '. '), 'text'), trail);
