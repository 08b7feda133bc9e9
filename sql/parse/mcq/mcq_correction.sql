-- Pattern: words with which a model takes back what it said.
create macro mcq_correction() as
    '(?:\b(?:Actually|Correction|No[,.!—])|(?:\.\.\.|[…—]) ?no,|(?i:\b(?:wait\b|actually(?:,| it)|oops|sorry|apolog'
    || '|(?:made an?|my) (?:mistake|error)|I was wrong'
    || '|on second thought|hold on|scratch that|I meant?\b|re-?(?:consider|check|evaluat|calculat|examin|think|vis)'
    || '|(?:that|this)(?: is|''s| was) (?:wrong|incorrect|a mistake|not (?:right|correct)))))';
