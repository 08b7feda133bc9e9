-- Whether a text backs its only citation: the option's own words stand in the same sentence
-- ("the findings point to hyperparathyroidism (F)"), or the text ends on "(Option F)." or "the answer is 4.2 (F)."
create macro mcq_supports_citation(text, option) as
    option is not null and (
        regexp_matches(text, '(?:\([Oo]ption [A-Z]\)|answer is [^\n]*[ (](?:\([A-Z]\)|option [A-Z]\)?))\.?\s*$')
        or (
            strlen(mcq_plain(option)) > 2
            and contains(
                mcq_plain(regexp_extract(text, '(?:[^.\n]|\.\S)*' || mcq_citation() || '(?:[^.\n]|\.\S)*')),
                mcq_plain(option)
            )
        )
    );
