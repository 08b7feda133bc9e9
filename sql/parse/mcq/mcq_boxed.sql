-- Pattern: a box that opens with a label, ending at that label.
create macro mcq_boxed(label) as
    '(?:\\(?:boxed|fbox)|\x08oxed|<\|begin_of_box\|>|\[\[|(?m:^)#### ?\()'
    || '(?:' || mcq_markup() || '|(?i:option|choice))*\b' || label || '\b';
