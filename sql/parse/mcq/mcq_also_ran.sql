-- Pattern: words that rank an option below the best. "the next best", "the least likely".
create macro mcq_also_ran() as
    '(?i:\b(?:(?:next|second|third)[ -](?:best|closest|most \w+)|(?:least|less) \w+'
    || '|worst|weakest|wrong|incorrect|alternative|runner-up) )';
