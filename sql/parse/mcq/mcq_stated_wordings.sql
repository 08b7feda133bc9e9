-- The ways to read stated words, the fullest first: all of them, their first sentence, what comes
-- before a reason or a gloss, and the right side of an equation.
create macro mcq_stated_wordings(words) as [
    words,
    nullif(regexp_replace(words, '\.["*)]* [A-Z].*', ''), words),
    nullif(regexp_replace(words, '(?:,? (?:because|since)\b|, (?:which|as)\b| \((?:[A-Za-z]{3}|[A-Z]\))'
        || '| [–—] ).*', ''), words),
    nullif(regexp_replace(words, '^(?:\\boxed\{|\\\(|\$)?\s*\\?\w+(?:_\{?\w+\}?)? ?(?:=|≈|\\approx)', ''), words)
];
