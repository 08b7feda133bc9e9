-- A pattern for one complete box. Group 1 is what it holds.
create macro math_box_pattern() as
    '\\(?:boxed|fbox)\s*\{(' || math_braced() || ')\}';
