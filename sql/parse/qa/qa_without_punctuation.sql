-- Lower-case words with `filler` in place of punctuation. A decimal point and a minus sign stay, so that
-- 3.5 is not 35, and commas within a number always go.
create macro qa_without_punctuation(phrase, filler) as
    lower(nfc_normalize(phrase))
        .regexp_replace('(\d),(\d\d)', '\1\2', 'g')
        .regexp_replace('(^|[\d\s])\.(\d)', '\1' || chr(1) || '\2', 'g')
        .regexp_replace('(^|\s)[-−](\d)', '\1' || chr(2) || '\2', 'g')
        .regexp_replace('[[:punct:]\pP]', filler, 'g')
        .replace(chr(1), '.')
        .replace(chr(2), '-')
        .regexp_replace('[\s\pZ]+', ' ', 'g')
        .trim();
