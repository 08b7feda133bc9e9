-- Pattern: what closes private reasoning. "assistantfinal" is gpt-oss with its special tokens stripped.
create macro mcq_think_end() as
    '(?:(?i:</(?:\w+:)?(?:think|thinking|thought)>|\[/think\])|◁/think▷|<\|end_of_thought\|>'
    || '|<\|channel\|>final(?:(?:[^<]*<\|constrain\|>\w*)?<\|message\|>)?|assistantfinal)';
