-- Pattern: words that put a label forward only if little follows it. "I'd say B", "not A but B".
create macro mcq_offered() as
    '(?:\b(?:I(?:''d| would) say|[Pp]robably|[Dd]efinitely|[Tt]hat leaves|leaves only|[Nn]o,|Select|Choose'
    || '|lean(?:ing)? towards?|mak(?:es|ing)|confirms|not \(?[A-Z]\)?,? but|Final [Aa]nswer'
    || '|(?:correct|best|true|right) (?:statement|fit|match|one|alternative) is'
    || '|(?:Correction|Conclusion|Solution|Option|Choice|Verdict|[Dd]iagnosis|Assistant|Response|Output)\**:)'
    || '|; it''s|^A:)(?: option)?[ *(]+[A-Z]\b';
