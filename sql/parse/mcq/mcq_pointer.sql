-- Pattern: words that point at what comes next as the result.
create macro mcq_pointer() as
    '(?:\b(?:is|be|it''s|(?:closest|nearest|close|corresponds?|corresponding|equivalent|leads?(?: us)?|points?) to'
    || '|(?:aligns?|aligning|consistent|agrees?|left|leaves us|closely|best) with|match(?:es|ing)?|leaves|leaving'
    || '|[Cc]hoose|[Ss]elect|[Pp]ick'
    || '|(?:given|described|represented|captured|provided|found) (?:by|in)|(?:categorized|described|classified) as'
    || '|be for|gives us|I meant?|or answer))'
    || '(?: (?:therefore|likely|probably|approximately))?[\s:]+';
