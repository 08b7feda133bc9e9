-- Pattern: words that approve of the option named before them.
create macro mcq_verdict() as
    '(?: (?:(?:is|seems|appears|would|must)(?: to)?(?: be)?(?: therefore| thus| indeed| clearly)?'
    || ' (?:correct|right(?:\.|$)|closest|best|the (?:(?:correct|right|best|closest)(?: answer| option| choice)?|nearest'
    || '|better (?:answer|option|choice)'
    || '|answer|only (?:correct|option|one)'
    || '|most (?:likely|accurate|appropriate|suitable|plausible|reasonable|fitting|comprehensive)))'
    || '|as the (?:correct|best|final) (?:answer|choice|option)'
    || '|best (?:describes|captures|fits|matches|explains|represents|reflects)|fits best)|' || mcq_tick() || ')';
