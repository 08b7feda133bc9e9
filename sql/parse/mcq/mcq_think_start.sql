-- Pattern: what opens a model's private reasoning, as a tag or as a gpt-oss channel.
create macro mcq_think_start() as
    '(?:(?i:<(?:\w+:)?(?:think|thinking|thought)>|\[think\])|◁think▷|<\|begin_of_thought\|>'
    || '|<\|channel\|>(?:analysis|commentary)|^analysis[A-Z])';
