-- Pattern: a letter cited in running text: "(B)", "option B", "by B. Madrid" or "**B. Madrid**".
create macro mcq_citation() as
    '(?:[\s*"]\([A-Z]\)|\b[Oo]ptions? \(?[A-Z]\b\)?|[a-z]{2} [A-Z]\. |\bis [A-Z]\) |\*\*[A-Z][.)] )';
