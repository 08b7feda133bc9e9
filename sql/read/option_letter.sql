-- The capital letter that `b`, `(B)`, `B.` or `**B**` stands for; null for any other text.
create macro option_letter(text) as
nullif(upper(regexp_extract(text, '^[\s\x{a0}*(\[]*([A-Za-z])[\s\x{a0}*)\].:]*$', 1)), '')
