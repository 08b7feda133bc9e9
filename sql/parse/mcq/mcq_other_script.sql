-- Pattern: a Cyrillic, Chinese, Japanese or Korean character, a shape or an emoji.
create macro mcq_other_script() as '[\x{400}-\x{7ff}\x{2580}-\x{10ffff}]';
