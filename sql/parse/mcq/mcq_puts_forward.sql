-- Whether a lower-case text puts forward the option that chr(1) stands for: as the subject of its first or
-- last sentence ("Madrid is the capital"), as what its first sentence ends on, or as what it picks.
create macro mcq_puts_forward(masked) as
    regexp_matches(
        masked,
        '^[\s*"]*(?:the |an? )?\x01[*"]*(?:[.!]\**\s|,? (?:because|since)\b| (?:is|are|was) (?:the |correct\b))'
        || '|^(?:[^.\n]*\b(?:is|are|was)|\s*it''s) [*"]*(?:the |an? )?\x01[*"]*(?:[.!]|, (?:which|[a-z]+ing)\b|,? because\b)'
        || '|\bi(?:''d|''ll| would| will)? (?:choose|pick|select|go with|say) [*"]*(?:the |an? )?\x01[*"]*(?:[.!]|,? because\b|$)'
        || '|\b(?:so|thus|therefore|hence),? [*"]*(?:the |an? )?\x01[*"]* (?:is|are|was) (?:the |correct\b)[^.\n]*\.\s*$'
    )
    and not regexp_matches(masked, '\b(?:not|no|never|if|whether|unlike)\b[^.,\n]*\x01|n''t[^.,\n]*\x01'
        || '|\x01[^.,\n]*\b(?:not|wrong|incorrect|false|(?:first|last|next) (?:option|choice))\b|\x01[^.\n]*\?')
    and not regexp_matches(masked, mcq_declines() || '|\b(?:but|however)\b');
