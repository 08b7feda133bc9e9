-- A pattern for an answer set off by syntax: boxes, a JSON field (the JSON around it may be
-- malformed), an <answer> element, GLM's box tokens, or GSM8K's `#### 18`, which a markdown heading is not.
create macro math_mark_pattern() as
    math_boxes_pattern()
    || '|(?:["''](?i:(?:final[_ ]?)?answer)["'']|(?:\{|, *\r?\n)\s*answer)\s*:\s*(?:"answer"\s*:\s*)?'
    || '(?:"[^"{}]*\}\s*(?:```\s*)?$|"(?:[^"\\]|\\[\s\S])*"'
    || '|''[^''\n]*''|\[(?:[^\n":]|"(?:[^\n"\\]|\\.)*")*\]|-?[\d./]+\}|[-\d$\\(][^"\n]*?(?:,? *\n|, *"|\s+\}))'
    || '|<answer>(?:[^<]|<[^/a])*</answer>|<\|begin_of_box\|>(?:[^<]|<[^|])*<\|end_of_box\|>'
    || '|#### *-?\\?\$?-?\d(?:[\d,./]*\d)?%?\.?[ \r]*(?m:$)';
