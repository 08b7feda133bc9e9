-- An option's text, or a phrase, without what does not tell options apart: case, markup, spacing,
-- an opening article, thousands separators and trailing zeros.
create macro mcq_plain(text) as
    lower(text)
        .replace('−', '-')
        .replace('’', chr(39))
        .regexp_replace('\\[dt]?frac\{(\w+)\}\{(\w+)\}', ' \1/\2', 'g')
        .regexp_replace('\\times|\\cdot|·| [x*] ', '×', 'g')
        .regexp_replace(',(\d\d\d)\b| (000)\b', '\1\2', 'g')
        .regexp_replace('\.0+\b|(\.\d*[1-9])0+\b', '\1', 'g')
        .regexp_replace('(\d)[\s*(){}]+(\d)', '\1_\2', 'g')
        .regexp_replace('^[\s*"“:(]*(?:the|an?) |\\(?:boxed|text[a-z]*|math[a-z]+|left|right|[,;!()\[\]])', '', 'g')
        .regexp_replace('[.\s*"”$]+$|[\s*$"“”`~{}()\\]', '', 'g');
