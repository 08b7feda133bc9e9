-- Pattern: the last words of any phrase that may commit to an option. It scans whole responses, so it
-- must not skip over free text: that overflows RE2's state cache and makes it fifty times slower.
create macro mcq_candidate(label) as
    '(?:' || concat_ws(
        '|',
        mcq_stated(label, '(?: to th(?:e|is) question)?'),
        mcq_boxed(label),
        '(?:\b(?:is|be)\b|[Ii]t''s)' || mcq_markup() || '*\b[A-Z]\b',
        mcq_pointer() || mcq_marked(label) || '\b',
        mcq_displayed(),
        mcq_offered(),
        '(?:\b[A-Z]|[Oo]ption \(?' || label || ')[)*",]*' || mcq_verdict(),
        ' is the (?:correct|right|best|closest) (?:answer|option|choice)',
        mcq_tick(),
        mcq_opening(label) || '(?:[)*]*' || mcq_verdict() || ')?',
        mcq_last_line()
    ) || ')';
