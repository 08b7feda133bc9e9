-- One row per reason, beside the shared ones, to set a math candidate aside, with a response that shows it.
-- A `pattern` is sought in a sentence whose value has been found, and put between ⟦ and ⟧.
create or replace view math_vetoes as
from (values
    ('blank', 'It is empty, a placeholder or a refusal.', '\boxed{\text{your answer}}', null),
    ('cut', 'The token limit may have cut its digits.', 'The answer is 12', null),
    ('no_value', 'No value follows the cue.', 'This answer is reasonable.', null),
    ('vague', 'It is given in words, and another candidate is exact.', '\boxed{5}. The answer is odd.', null),
    ('working', 'It is a step of the derivation.', 'Answer: The cost is 5. Then we add 2.',
        '(?i)^\W*(?:(?:(?:so|thus),? )?(?:first,|next|then|now|step|note|check)|first|second|so far|notice|alternatively)\W|\blet(?:.s| us| me| [a-z] )'
        || '|\b(?:we|I) (?:\w+ )?(?:need to|must|should|have to|want to|add|subtract|multiply|divide|substitute'
        || '|(?:will|can) (?:now )?(?:use|find|calculate|solve|write|set))\b[^=]*$'
        || '|\b(?:equation|polynomial)\b.*= ?⟦|⟦[^⟧]*\b[a-z](?:\b|_)[^⟧]*⟧ (?:is|are) '),
    ('several', 'The sentence holds several values, and nothing singles one out.',
        'So Ann has 5 and Bob has 7.', null),
    ('given', 'Its number only repeats the question.', 'So the tank is empty after 5 days.', null),
    ('denied', 'The sentence denies it, or finds fault with the problem.', 'So the total is not 5.',
        '(?i)(?:\bnot|n[''’]t|\bnever|\bno) (?:\w+ )?⟦|\b(?:(?:we|I|it|this) can(?: ?not|[''’]t)|can(?:not|[''’]t) be'
        || '|unable|impossible|not possible|(?:an?|some|my) (?:error|mistake)|(?:is|was|be|went) (?:incorrect|wrong)'
        || '|contradict\w*|however|no (?:real |specific )?(?:solutions?|minimum|maximum))\b'),
    ('qualified', 'Words beside the number change what it claims.', 'So x is the square root of 5.',
        '(?i)\b(?:than|twice|half|negative|minus|plus|except|between|divisible by|divided by|mod|modulo|base'
        || '|(?:half|root|square|cube|multiples?|factors?|divisors?|powers?) of|or equal to) ⟦'
        || '|⟧ ?(?:(?:squared|cubed|factorial|plus|minus|divided|times (?:the|an?|\d+)|and an? (?:half|third|quarter)'
        || '|or (?:more|less|fewer)|mil|mille|mill?i?[oó]n\w+|juta|ribu)\b|[万萬亿億千百만억천]|लाख|हज़?ार|करोड़|লাখ|হাজার|কোটি|ألف|مليون)'
        || '|⟧ (?:hours?|minutes?|feet|years?|dollars?)(?: and)? \d+ (?:min|sec|inch|month|cent)'
        || '|\d (?:hours?|minutes?|feet|years?|dollars?)(?: and)? ⟦\d+⟧ (?:min|sec|inch|month|cent)'),
    ('hedged', null, 'So it takes 6 or 8 hours.',
        '(?i)\b(?:either|maybe|perhaps|possibly|might)\b|\d,? or ⟦|⟧,? or -?\d'),
    ('supposed', null, 'So if x were 3, the total would be 15.',
        '(?i)\b(?:suppose|whether)\b|\bif\b.*\b(?:were|instead)\b.*\bwould\b|\b(?:if|unless)\b[^,]*⟦[^,⟦]*,[^⟦]*$')
) as vetoes(name, meaning, example, pattern)
