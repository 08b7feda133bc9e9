-- A pattern for the rest of a sentence, or for one displayed formula, which may span lines.
create macro math_sentence_pattern() as
    '(?:\$\$[^$]+\$\$|\\\[(?:[^\\]|\\[^\]])+\\\]|(?:[^\n".。]|\.[^\s"])+[.。]?)';
