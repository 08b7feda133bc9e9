-- Pattern: words with which a model takes back what it said.
create macro mcq_correction() as
    '(?i:\b(?:wait|actually|correction|oops|sorry|apolog|mistake|on second thought|hold on|scratch that|instead|rather|I meant?\b'
    || '|re-?(?:consider|check|evaluat|calculat|examin|think|vis)|(?:that|this)(?: is|''s| was) (?:wrong|incorrect|not (?:right|correct))|no[,.!—]))';
