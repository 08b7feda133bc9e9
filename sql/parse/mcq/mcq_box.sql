-- Pattern: a whole box, with braces nested up to two deep.
create macro mcq_box() as '\\boxed\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})+\}';
