-- Whether the text after a would-be label shows that it is a word, a variable or a number.
create macro mcq_is_not_a_label(label, trail) as
    -- "E = mc^2", "B-cell", "I'm", "U.S.", "J. K. Rowling", "is it B?", "E. coli"
    regexp_matches(
        trail,
        '^(?: ?[=^<>≈≤≥+×·⊃∨∧≡→%°]\s*[^/|]|[-(/]\w|[''’][a-z]|[À-ž²³₀-₉]|\.[A-Za-z]\.|\. [A-Z]\. [A-Z]|[)*]*\?|\*\w| \* '
        || '|\. (?:coli|elegans|aureus|difficile|pylori|melanogaster|cerevisiae|albicans|sapiens)\b'
        || '| ?\\(?:cdot|times|approx|propto|[lg]eq?|sim|in|cup|cap|supset|vee|wedge|equiv|frac|sqrt|pi|sin|cos|ln|log)\b)'
    )
    -- an article, a pronoun or a quantity, unless the sentence ends or goes on to a reason
    or (
        regexp_matches(label, '^(?:[AI]|[a-z]+|\d+)$')
        and regexp_matches(trail, '^(?:\**[ ~]+[\w$\\"“*-]|[.,:]\d)')
        and not regexp_matches(trail, '^\**\s+(?:- |\\[)\]]'
            || '|(?:because|since|as|which|is|or|and|but|based|according|given|due|for|with|here|in|It|The|This|Because'
            || '|Explanation)\b)')
    )
    or (label < 'A' and regexp_matches(trail, '^(?:,|,? and) \d'))
    -- the parts of a question, "(a) 5 m, (b) 6 m"
    or (label = 'a' and regexp_matches(trail, '(?s)^\).*\bb\)'));
