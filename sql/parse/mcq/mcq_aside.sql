-- Pattern: an optional phrase between "the answer" and its verb.
create macro mcq_aside() as
    '(?: (?:to|for|from|among|here|in this|based on|out of|you|I)\b[^.,:\n]*?|, (?:given|based on) [^.,:\n]*)?';
