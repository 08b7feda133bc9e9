-- Pattern: words that put a label forward only if little follows it. "I'd say B", "not A but B".
create macro mcq_offered() as
    '(?:\b(?:I(?:''d|''ll| would) say|[Gg]oing with|[Ii]t(?:''s| is|(?: must| should| has to) be)'
    || '|[Pp]robably|[Dd]efinitely|[Tt]hat leaves|leaves only|[Nn]o(?: wait)?,|Select|Choose'
    || '|lean(?:ing)? towards?|mak(?:es|ing)|confirms|not \(?[A-Z]\)?,? but|Final [Aa]nswer'
    || '|(?:correct|best|true|right) (?:statement|fit|match|one|alternative) is'
    || '|(?:Correct|Correction|Conclusion|Solution|Option|Choice|Verdict|[Dd]iagnosis|Assistant|Response|Output)\**:)'
    || '|\*Answer\*\*|^A:)(?: option)?[ *(]+[A-Z]\b';
