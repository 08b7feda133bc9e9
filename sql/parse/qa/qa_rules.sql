-- One row per rule of the default short-answer parser; candidates.sql describes the columns. `form` says where
-- the answer stands: within a `mark`, after a `cue`, or on a `line` of its own. An `abstention` is sought
-- in the answer that another rule has read.
create or replace view qa_rules as
from (values
    ('tag', 'firm', 'mark',
        ['(?is:<answer>.*?</answer>)'],
        map {'<answer>Paris</answer>': 'Paris', 'It goes between <answer> and </answer>. <answer>Lima</answer>': 'Lima'},
        ['It goes between <answer> and </answer>.']),
    ('box', 'firm', 'mark',
        ['\\boxed\{(?:[^{}]|\{[^{}]*\})*\}'],
        map {'\boxed{Paris}': 'Paris', 'So \boxed{\text{Paris}}': 'Paris'},
        ['\boxed{}']),
    ('json', 'firm', 'mark',
        ['(?i:"(?:final_)?answer")\s*:\s*(?:"(?:[^"\\]|\\.)*"|-?\d[\d.]*)'],
        map {'{"answer": "Paris"}': 'Paris', '{"answer": 1969}': '1969', '{"answer": "\u0141\u00f3d\u017a"}': 'Łódź'},
        ['{"answer": ""}']),
    ('stated', 'weak', 'cue',
        [
            '(?i:\banswer\**(?:(?: to (?:the|this|your) question)? is\b\**:?|\s*:))',
            '(?im:^(?:#+ |\*\*)(?:final )?answer\** *\r?$)',
            '(?im:^(?:A|Guess):)',
            translated_cue_pattern()
        ],
        map {
            'The answer is Paris': 'Paris',
            'A: Paris': 'Paris',
            'Die Antwort ist Paris.': 'Paris',
            E'### Final Answer\nParis': 'Paris',
            'The answer is Paris. Some say the answer is Lyon.': 'Paris'
        },
        ['The answer is:', 'If the answer is Rome, I am lost.']),
    -- A line that ends in a colon only introduces the answer, as does a courtesy or a code fence.
    ('first_line', 'fallback', 'line',
        ['[^\s:*]\**\s*$'],
        map {'Paris': 'Paris', E'Here it is:\nParis': 'Paris', E'Many think the answer is Lyon.\nParis': 'Paris'},
        ['Here it is:']),
    -- "I don't know" says something else.
    ('abstention', 'firm', 'abstention',
        [
            '^\W*(?:unanswerable\b|no answer\W*$|not answerable\b)',
            '^\W*not (?:stated|mentioned|specified|given|provided)(?: in the \w+)?\W*$',
            '\b(?:question|this|it) (?:is (?:therefore )?\W*(?:unanswerable|not answerable)|(?:cannot|can[''’]t) be answered)\b',
            '^\W*(?:the answer )?(?:cannot|can[''’]t) be (?:answered|determined)\b',
            '\b(?:passage|context|text)(?: provided| given)? (?:does not|doesn[''’]t) '
            || '(?:say|state|mention|specify|provide|contain|give|tell|hold|include)\b[^,;]*$',
            '(?:^|\banswer is )not (?:\w+ )?in the (?:\w+ )?(?:passage|context|text)\b'
        ],
        map {'The passage does not say.': 'unanswerable', 'The answer is not in the passage.': 'unanswerable'},
        ['I don''t know'])
) as rules(name, strength, form, patterns, reads, ignores)
