-- Pattern: "answer is" or "Answer:", and a capital letter that is in parentheses or ends its clause.
create macro mcq_strict_statement() as '(?i:answer)(?: is:?|:) (?:\([A-Z]\)|[A-Z](?:[.:)!](?:\s|$)|\r?\n|$))';
