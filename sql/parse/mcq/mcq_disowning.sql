-- Pattern: words that turn the statement after them into a supposition, an example or a mistake.
create macro mcq_disowning() as
    '(?i:(?:^|\bI) doubt(?: that)? the |\b(?:(?:if|whether|unless|suppose|assume|assuming|(?:not|cannot|\w+n''t) (?:think|believe|mean|say|confirm|sure|certain)'
    || '|(?:some|many|people|students|others|wrongly|mistakenly) (?:say|think|believe|argue|claim)'
    || '|(?:might|may|could) (?:think|say|argue)|tempting to (?:think|say))'
    || '(?: that)? (?:the|my|your) (?:\w+ )?|(?:wrong|incorrect|tempting|each|every) '
    || '|(?:e\.g\.|for example|for instance|such as|format(?: of)?)[,:]? ["''`“](?:the )?(?:\w+ )?'
    || '|(?:for example,|(?:should|must) be in the (?:following )?format:) (?:the )?))';
