-- One row per rule of the default math parser; candidates.sql describes the columns. `form` says where the
-- answer stands: within a `mark`, in the sentence after a `cue`, or in the response's `ending`.
create or replace view math_rules as
from (values
    ('box', 'firm', 'mark',
        [math_boxes_pattern()],
        map {
            'So $\boxed{\frac{1}{2}}$.': '\frac{1}{2}',
            '$x = \boxed{2}$ or $x = \boxed{3}$': '2, 3',
            '\boxed{\text{The trip takes 6 hours.}}': '6'
        },
        ['\boxed{}', '\boxed{\frac{1}{', '\boxed{\text{It is either 6 or 8 hours.}}']),
    -- The JSON around the field may be malformed.
    ('json', 'firm', 'mark',
        [
            '(?:["''](?i:(?:final[_ ]?)?answer)["'']|(?:\{|, *\r?\n)\s*answer)\s*:\s*(?:"answer"\s*:\s*)?'
            || '(?:"[^"{}]*\}\s*(?:```\s*)?$|"(?:[^"\\]|\\[\s\S])*"|''[^''\n]*'''
            || '|\[(?:[^\n":]|"(?:[^\n"\\]|\\.)*")*\]|-?[\d./]+\}|[-\d$\\(][^"\n]*?(?:,? *\n|, *"|\s+\}))'
        ],
        map {'{"answer": "\frac{1}{2}"': '\frac{1}{2}', '{answer: 5}': '5'},
        ['{"answer": "12', '{"answer": "___"}']),
    ('answer_tag', 'firm', 'mark',
        ['<answer>(?:[^<]|<[^/a])*</answer>', '<\|begin_of_box\|>(?:[^<]|<[^|])*<\|end_of_box\|>'],
        map {'<answer>7</answer>': '7', '<|begin_of_box|>7<|end_of_box|>': '7'},
        ['It goes between <answer> and </answer>.']),
    ('hashes', 'firm', 'mark',
        ['#### *-?\\?\$?-?\d(?:[\d,./]*\d)?%?\.?[ \r]*(?m:$)'],
        map {'#### 18': '18'},
        ['#### 1. Set up']),
    ('final_answer', 'firm', 'cue',
        [
            '(?i:(?:final|correct)[ *]+)' || math_answer_is_pattern(),
            '(?i:final answer)\** *\r?\n'
        ],
        map {'Final Answer: **26**': '26', E'### Final Answer\nDr. Vance sees **32 patients** a day.': '32'},
        ['The final answer is unclear.']),
    ('answer_is', 'weak', 'cue',
        [
            math_answer_is_pattern(),
            '(?:#+ |\*\*)(?i:answer)\** *\r?\n',
            '\nA: ',
            translated_cue_pattern()
        ],
        map {
            'The answer is 3.5, because 7/2 is the mean.': '3.5',
            'So the answer is 120!': '120',
            'Die Antwort ist 1.250,5.': '1250.5'
        },
        ['If the answer is 5, x is odd.', 'The answer is a factor of 12.']),
    ('bare', 'fallback', 'ending',
        ['^(?s:.{1,400})$'],
        map {'42': '42', 'Saturday': 'Saturday', '48 + 3 is 51.': '51', '12 times 4 equals 48.': '48'},
        ['2x + 3 =', '5 is 10% of 50.', '2 + 2 is 4 or 5.']),
    -- The answer first, and then the working: a value on a line of its own, or the one bold value of a sentence.
    ('opening', 'fallback', 'ending',
        [
            '^\s*(?:\*\*)?\\?\$?-?\d(?:[\d,./]*\d)?%?(?: [a-z]+\.?)?(?:\*\*\.?)? *\r?\n\s*\n',
            '^\s*(?:[A-Z][^\n*=\d:.]*\*\*[^\n*=\d:.]*\d(?:[\d,./]*\d)?[^\n*=\d:.]*\*\*[^\n*=\d:.]*\.'
                || '|\*\*[^\n*=\d:.]*\d(?:[\d,./]*\d)?[^\n*=\d:.]+\.\*\*)\s'
        ],
        map {E'**20**\n\nShe buys 36.\n\nShe gives away 16.': '20', 'She keeps **20 pens**. She had 36, and 36 - 16 = 20': '20'},
        ['She buys **36 pens**. Then 36 - 16 = 20 and']),
    -- The start of the last sentence that holds a digit. One that starts otherwise must read as a conclusion.
    ('conclusion', 'fallback', 'ending',
        [
            '(?:Therefore|Thus|Hence|So|Consequently|Finally|Altogether|Overall|Conclusion|As a result)\b',
            '(?:In (?:conclusion|summary|total|all)|To (?:conclude|summari[sz]e)|This means)\b',
            '(?:Por lo tanto|Portanto|Donc|Quindi|Daher|Somit|Jadi)\b|Итак|Таким образом|所以|因此|したがって|よって|따라서'
        ],
        map {
            'Therefore, Mr. Okoro saves $4,200.': '4,200',
            'Thus, after 5 weeks Nadia has saved **$85**.': '85',
            'So he sold 3 + 4 = 7 discs.': '7'
        },
        ['We add 2 and 3. The sum is 5.', 'So we need to add 4.', 'So Ann has 5 and Bob has 7.'])
) as rules(name, strength, form, patterns, reads, ignores)
