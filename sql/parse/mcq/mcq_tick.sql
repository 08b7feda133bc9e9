-- Pattern: the mark that one line earns in a walk through the options.
create macro mcq_tick() as '(?:(?: [-–—]|:\**) \**Correct\b| \([Cc]orrect\)| [✅✓✔])';
