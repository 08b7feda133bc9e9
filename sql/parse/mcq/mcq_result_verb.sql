-- Pattern: words or signs after which a closing sentence gives its result.
create macro mcq_result_verb() as
    '(?:\b(?:is|are|be|equals|equal to|end up with|we get|gives us|gives)\b:?|[=≈]|\\approx'
    || '|\b(?:divided by|times|plus|minus) [^,\n]*, or )\s*';
