-- Identifies a text, whatever its white space. It is the same on every machine; null for a blank text.
create macro text_key(text) as
md5(nullif(regexp_replace(text, '[\s\x{0b}\x{85}\p{Z}]+', '', 'g'), ''))
