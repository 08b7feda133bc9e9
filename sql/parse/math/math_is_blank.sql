-- Whether one would-be answer is empty, a template's placeholder, or a refusal.
create macro math_is_blank(answer) as
    answer is null or answer not in ('<', '>') and regexp_matches(
        answer,
        '(?i)^(?:\\boxed|\\text|\\[lc]?dots|[\s_.?…{}<>\[\]$*]|\\[ _]|your|final|answer|here)*$'
        || '|^(?:null|n/a|unknown|sorry)$'
        || '|\b(?:can ?not|can.t|unable|not enough|insufficient|not computable|requires)\b|^error\b'
    );
