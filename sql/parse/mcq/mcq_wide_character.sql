-- Pattern: a character that stands for an ASCII one: a special space, or a full-width form.
create macro mcq_wide_character() as '[\x{a0}\x{2002}-\x{200b}\x{202f}\x{3000}\x{ff01}-\x{ff5e}]';
