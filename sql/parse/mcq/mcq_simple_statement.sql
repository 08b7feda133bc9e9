-- Pattern: the commonest ways to state an answer, "answer is (B)", "Answer: B" and "\boxed{B}".
create macro mcq_simple_statement() as '(?:\b(?:answer is|Answer:|ANSWER:) (?:\([A-Z]\)|[A-Z]\b)|\\boxed\{[A-Z]\})';
