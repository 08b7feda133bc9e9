-- One answer without the spacing and sizing that cannot change its meaning.
-- A space between digits stays, since `2 1/2` is not `21/2`.
create macro math_compact(answer) as
    answer
        .regexp_replace('(\\\\)|\\(?:left|right|displaystyle)\b|\\!\s*', '\1', 'g')
        .regexp_replace('\\[dtc]frac', '\\frac', 'g')
        .replace('{,}', ',')
        .replace('−', '-')
        .regexp_replace('\s*([-+=^{}()\[\]<>])\s*', '\1', 'g')
        .trim();
