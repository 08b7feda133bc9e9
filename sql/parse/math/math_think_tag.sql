-- A pattern for the tag that opens a think block, or for the one that closes it.
create macro math_think_tag(closing) as
    if(
        closing,
        '(?:</(?i:(?:seed:)?think|thinking|thought)>|\[/THINK\]|<\|end_of_thought\|>|<\|channel\|>final)',
        '(?:<(?i:(?:seed:)?think|thinking|thought)>|\[THINK\]|<\|begin_of_thought\|>|<\|channel\|>analysis)'
    );
