-- The value in a last sentence such as "it is closest to 21.4 m" or "the nearest option is 21.4 m".
create macro mcq_closest_words(text) as
    regexp_extract(text, '\b(?:closest|nearest) (?:to|(?:[^.\n]|\.\S)*?\b(?:is|be)) (?:[^.\n]'
        || '|\.\S)+\.\s*(?:The answer is[ (.]*)?$')
        .regexp_replace('\.\s*The answer is[ (.]*$', '')
        .regexp_replace('^.*\b(?:(?:closest|nearest) to|is|be) ', '');
