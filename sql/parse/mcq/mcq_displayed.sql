-- Pattern: a label that heads the line after a colon, as in "judgment should be for:" and then "B".
create macro mcq_displayed() as ':[ *]*\n[\s*(>-]*(?:Option )?[A-Z]\b';
