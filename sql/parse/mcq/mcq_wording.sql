-- The words with which a text gives its answer when it uses no label, and the rule that found them.
-- `may_conclude` admits the close of the last sentence, when nothing firmer was said.
create macro mcq_wording(text, may_conclude, finish_reason) as
    case
        when text is null then null
        when regexp_matches(text, '\\boxed\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})+\}')
            then {'rule': 'option_text', 'text': regexp_extract_all(text, '\\boxed\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})+\}')[-1]}
        when regexp_matches(text, mcq_answer_cue('(?: to th\w+ question)?') || '[\s:*]*[^\s:*(.]|answer is \(.')
            then {'rule': 'option_text', 'text': regexp_extract(
                regexp_replace(text, '(?s)^.*' || mcq_answer_cue('(?: to th\w+ question)?') || '[\s:*]*', ''),
                '^(?:\\\[\s*)?(?:[^.\n<]|\.[^\s"]|\. [a-z]|<[^/])*'
            )}
        when not may_conclude then null
        when not regexp_matches(text, '\S\s*\n\s*\S|\b(?:is|are)\b|=')
            then {'rule': 'option_text', 'text': trim(text, ' ' || chr(10))}
        when not mcq_ends_its_thought(text, finish_reason) then null
        else {'rule': 'closing_words', 'text': regexp_replace(
            regexp_extract(
                regexp_replace(text, '(?:\s*(?:Therefore, t|T)he(?: answer(?: is[ (:.]*)?)?|\s*\\\]|\s*Final Answer:)*\s*$', ''),
                '(?:\b(?:is|are|be)\b:?\s*|[=≈]|\\approx)(?:[^.\n=≈]|\.\S)+\.?$'
            ),
            '(?s)^.*(?:\b(?:is|are|be)\b:?|[=≈]|\\approx)\s*', ''
        )}
    end;
