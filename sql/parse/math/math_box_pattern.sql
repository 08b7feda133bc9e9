-- A pattern for one complete box: `\boxed{…}` with balanced braces, or `\boxed 9`.
-- Like the other search patterns it captures nothing, which keeps RE2 on its fast path.
create macro math_box_pattern() as
    '(?:\\(?:boxed|fbox|framebox)|\x08oxed)(?:\s*\{' || math_braced() || '\}| +-?\d+(?:\.\d+)?)';
