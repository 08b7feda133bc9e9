-- A pattern for text whose braces balance, nested up to 12 deep. `\{` and `\}` are not braces.
create macro math_braced() as
    repeat('(?:[^{}\\]|\\[\s\S]|\{', 12) || '[^{}]*' || repeat('\})*', 12);
