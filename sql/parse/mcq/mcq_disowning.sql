-- Pattern: words that turn the statement after them into a supposition, an example or a mistake.
create macro mcq_disowning() as
    '(?i:\b(?:(?:if|whether|unless|suppose|assume|assuming|(?:not|\w+n''t) (?:think|believe|mean|say)'
    || '|(?:might|may) (?:think|say|argue)|tempting to (?:think|say))'
    || '(?: that)? (?:the|my|your) (?:\w+ )?|(?:wrong|incorrect|tempting|each|every) '
    || '|(?:e\.g\.|for example|for instance|such as|format(?: of)?)[,:]? ["''`“](?:the )?(?:\w+ )?))';
