-- Pattern: a label and then its verdict. "(B) is the best answer", "Option B is correct".
create macro mcq_endorsed(label) as
    '(?:(?:\(|(?i:option|choice|answer) [*(]*)' || label || '\b|\b[A-Z])(?:[).:,] [^.\n()]*?'
    || '| \([^()\n]*\))?[)*",]*' || mcq_verdict();
