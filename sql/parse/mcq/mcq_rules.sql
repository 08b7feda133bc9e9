-- One row per rule of the default choice parser; candidates.sql describes the columns. The examples are asked
-- with the options Mercury, Venus, Earth and Mars.
--
-- A `label` rule reads a letter. In its patterns, @ is any label, small letters and the prompt's numerals
-- included; ~ is any markup; and ⋯ skips words within a sentence. A pattern ends at its label or its verdict.
-- A `words` rule reads its last match's group, or the whole match, as the text of an option.

create macro mcq_markup() as
    '(?:[\s*_$`"''“‘«(\[{<:【「…→⇒✅✔➡️👉]|\.\.\.|[-–—>] |\\[(\[ ,;!"n]'
    || '|\\+(?:boxed|fbox|text[a-z]*|math[a-z]+|bf|displaystyle|quad|left|[Ll]arge|color\{\w+\})|</?(?:b|i|u|p|em|strong|br|code)>)';

create macro mcq_answer_noun() as
    '(?i:(?:\b|_|\\n|correct|final)answer(?:[ _](?:choice|letter|option|key))?|\bmy (?:best |final )?(?:guess|pick)'
    || '|\b(?:correct|right|best|final|my|chosen|selected)[ _](?:option|choice|letter|selection|response))';

create macro mcq_answer_verb() as
    '(?i:(?:[*_"''`}\\, ]|</b>|</strong>)*(?:(?:therefore|then|thus|however|I think),? )?(?:[:=\n–—→⇒➡]|->? '
    || '|(?:is|was|''s|remains|(?:would|should|must|will|has (?:got )?to|seems to|appears to)(?: likely| probably| therefore| thus)? be)\b))';

create macro mcq_cue() as
    '(?:' || mcq_answer_noun() || '(?: to th(?:e|is) question)?' || mcq_answer_verb() || '|' || translated_cue_pattern()
    || '|(?i:<(?:(?:final_)?answer|choice)>|\[answer\]|"(?:ans|choice|option|letter|label|prediction|result|selected)" ?:'
    || '|\bans ?[:.])|正[确確]的?(?:选项|選項)[是为為]|(?:^|故|答案|应该?|(?:因此|所以),?)[选選]择?|[Cc]họn(?: đáp án)? )';

-- What may stand between a cue and its label.
create macro mcq_filler() as
    '(?:' || mcq_markup() || '|\} |选项|選項|(?i:(?:the )?(?:option|choice|letter|answer|number)'
    || '|(?:l?a |l'')?(?:letra|lettre|réponse|alternativa|op(?:cion|ción|ção|zione))|la |το|вариант|विकल्प|گزینه|الخيار'
    || '|,? ?(?:therefore|thus|then|clearly|definitely|actually|indeed|(?:most )?(?:likely|probably)|still|obviously'
    || '|simply|certainly|of course|donc|also|daher|somit|quindi|entonces|portanto),?))*';

-- Words or a mark that approve of the option before them.
create macro mcq_tick() as '(?:(?: [-–—]|:\**) \**Correct\b| \([Cc]orrect\)| [✅✓✔])';

create macro mcq_verdict() as
    '(?: (?:(?:is|seems|appears|would|must)(?: to)?(?: be)?(?: therefore| thus| indeed| clearly)?'
    || ' (?:correct|right(?:\.|$)|closest|best|my (?:final )?(?:answer|choice)|the (?:(?:correct|right|best|closest)(?: answer| option| choice)?|nearest'
    || '|better (?:answer|option|choice)|answer|only (?:correct|option|one|possible|valid)'
    || '|most (?:likely|accurate|appropriate|suitable|plausible|reasonable|fitting|comprehensive)))'
    || '|as the (?:correct|best|final) (?:answer|choice|option)'
    || '|(?:best|most (?:accurate|close)ly) (?:describes|captures|fits|matches|explains|represents|reflects|supports|summari[sz]es)'
    || '|fits best|provides the (?:best|closest|strongest))'
    || '| ?(?:是[对對]的|是?正[确確])|が正[解し]|[이가] 정답|' || mcq_tick() || ')';

create macro mcq_result_verb() as
    '(?:\b(?:is|are|be|equals|equal to|end up with|we get|gives us|gives)\b:?|[=≈]|\\approx'
    || '|\b(?:divided by|times|plus|minus) [^,\n]*, or )\s*';

-- A label that is only mentioned.
create macro mcq_citation() as
    '(?:[\s*"]\([A-Z]\)|\b[Oo]ptions? \(?[A-Z]\b\)?|[a-z]{2} [A-Z]\. |\bis [A-Z]\) |(?:\*\*|\n)[A-Z][.)] )';

create or replace view mcq_rules as
from (values
    ('boxed', 'firm', 'label',
        ['(?:\\(?:boxed|fbox)|\x08oxed|<\|begin_of_box\|>|\[\[|(?m:^)#### ?\()(?:~|(?i:option|choice)|选项)*\b@\b'],
        map {'\boxed{B}': 'B', '\boxed{\textbf{(B)}\ 42}': 'B'},
        ['\boxed{C_p}', '\boxed{A} or \boxed{B}']),
    ('stated', 'firm', 'label',
        [
            mcq_cue() || mcq_filler() || '(?:\b|__)@(?:__)?\b',
            mcq_answer_noun() || '(?: (?:to|for|from|among|here|in this|based on|out of|you|I)\b[^.,:\n]*?'
                || '|, (?:given|based on) [^.,:\n]*),?(?: (?:would|should|must|will)(?: likely)?)? ⋯\b(?:is|be)\b~\b[A-Z]\b',
            '(?i:\b(?:I|we)(?:''ll|''d| will| would| shall| must| should| can| am going to)?(?: have to| therefore)?'
                || ' (?:choose|select|pick|go with|go for|opt for)|\bI(?:''d| would| will) answer|\bI(?:''m| am) going with)\b'
                || mcq_filler() || '\b@\b',
            '(?:उत्तर|উত্তর|پاسخ) [*(]*[A-Z][)*]* (?:है|हो|است)'
        ],
        map {
            'The answer is (B).': 'B', '{"answer": "b"}': 'B', 'I would choose B.': 'B', '答案是B': 'B', 'Jibu: B': 'B',
            'The answer to this riddle is B.': 'B', '**Answer:** [ B ]': 'B'
        },
        ['The answer is a gas.', 'If the answer is B, it floats.']),
    ('action', 'firm', 'label',
        ['(?i:\b(?:(?:final_|submit_)?answer|finish|submit))[(\[]\s*(?:\w+ ?= ?)?(?:\\?["''“(\[])*(?:Option )?[A-Z]\b'],
        map {'Action: Answer("B")': 'B', 'Finish[B]': 'B'},
        ['Action: Answer("[choice]")', 'Action: Answer("A", "B")']),
    ('concluded', 'weak', 'label',
        [
            '(?i:\b(?:closest|nearest)(?: one| match)?|\b(?:the|only) (?:[\w-]+ ){0,3}(?:option|choice)'
                || '|\b(?:option|choice|answer|one) that [^.\n]*|\bmost (?:likely|accurate|appropriate|plausible) \w+'
                || '|\b(?:best|appropriate) (?:next )?step(?: in management)?'
                || '|\b(?:actually|wait|no|so|think|mean),? it)(?: | would | should | must |)⋯(?:\bis|\bbe|''s)\b~\b[A-Z]\b',
            '\b(?:is|be|it''s|(?:closest|nearest|close|corresponds?|corresponding|equivalent|leads?(?: us)?|points?) to'
                || '|(?:aligns?|aligning|consistent|agrees?|left|leaves us|closely|best) with|match(?:es|ing)?|leaves|leaving'
                || '|[Cc]hoose|[Ss]elect|[Pp]ick|(?:given|described|represented|captured|provided|found) (?:by|in)'
                || '|(?:categorized|described|classified) as|be for|gives us|I meant?|or answer)'
                || '(?: (?:therefore|likely|probably|approximately))?[\s:]+'
                || '(?:(?:\(|\*\*\(?)[A-Z]|\**(?:the )?(?:answer choice|[Oo]ption|[Cc]hoice|[Aa]nswer)[ *(]+@)\b'
        ],
        map {'The closest is B.': 'B', 'This corresponds to option B.': 'B'},
        ['The one to rule out is (A).', 'The sum is (A + B).']),
    ('endorsed', 'weak', 'label',
        [
            '(?:(?:^(?:~|#|(?i:option|choice|answer) )*\b|\(|\b)[A-Z]|(?:^~)?[Oo]ption \(?@)[)*",]*' || mcq_verdict(),
            '(?:(?:\(|(?i:option|choice|answer) [*(]*)@|\b[A-Z])(?:(?:[).:,] | \|)[^.\n()]*?| \([^()\n]*\))?[)*",]*'
                || '⋯(?: is the (?:correct|right|best|closest) (?:answer|option|choice)|' || mcq_tick() || ')',
            '(?i:option|choice) \**[A-Z]\** \([^()\n]*⋯\)\** is correct'
        ],
        map {'Option B is correct.': 'B', '(B) Venus is the best choice.': 'B', 'B. Venus ✅': 'B'},
        ['A is correct. B is correct.', 'Neither A nor B is correct.']),
    ('displayed', 'weak', 'label',
        [':[ *]*\n[\s*(>-]*(?:Option )?[A-Z]\b'],
        map {E'We conclude:\nB. Venus': 'B'},
        [E'Take each in turn:\nA. Mercury is small and']),
    ('offered', 'weak', 'label',
        [
            '(?:\b(?:I(?:''d|''ll| would) say|[Gg]oing with|[Ii]t(?:''s| is|(?: must| should| has to) be)|[Pp]robably'
                || '|[Dd]efinitely|[Tt]hat leaves|leaves only|(?:[Nn]o(?: wait)?|[Ss]orry),(?: I meant?)?|I meant?|Select|Choose|lean(?:ing)? towards?|I stand by'
                || '|mak(?:es|ing)|confirms|not \(?[A-Z]\)?,? but|Final [Aa]nswer'
                || '|(?:correct|best|true|right) (?:statement|fit|match|one|alternative) is'
                || '|(?:Correct|Correction|Conclusion|Solution|Option|Choice|Verdict|[Dd]iagnosis|Assistant|Response|Output'
                || '|Final|Result|Prediction|Decision|Selected|Letter|TL;DR|Bottom [Ll]ine)\**:)'
                || '|\*Answer\*\*|\n(?:Answer|ANSWER)|^A:)(?: option)?[ *(]+[A-Z]\b'
        ],
        map {'I''d say B.': 'B', 'Conclusion: B': 'B'},
        ['That makes B wrong.']),
    ('opening', 'weak', 'label',
        ['^(?:~|#|<\|?\w\w+\|?>|```[a-z]+\n|(?i:option|choice|answer|it''s|it is|I think|I believe) )*\b@\b'],
        map {'B': 'B', 'B. Venus': 'B', '[ B ]': 'B'},
        ['A gas is needed.', '(A) is too small.']),
    ('last_line', 'weak', 'label',
        [
            '(?:\n|[.!?] |\b(?:[Ss]o|[Tt]hus|[Tt]herefore|[Hh]ence)[,:]? )[ *#$(\[{<>`→👉✅✔️]*'
                || '(?:[Oo]ption |[Cc]hoice |\\(?:text|math)bf\{)?[*(]*[A-Z](?: [)\]])?[*$)\]}>`.]*\s*$',
            '(?:[→⇒] \*\*\(?[A-Z]\)?\*\*\.?|>\s*[A-Z]\s*</[\w ]+>)\s*$',
            '\n[ >👉✅]*\*\*(?:Option |✅ )?\(?[A-Z][.):][^\n]*\*\*\.?\s*$'
        ],
        map {E'It is hot.\nB': 'B', E'It is hot.\n**B. Venus**': 'B'},
        [E'A. Mercury is small.\nB']),
    ('option_text', 'weak', 'words',
        [
            '(?:' || mcq_cue() || '[\s:*]*|\\boxed|\bAnswer\(")((?:\\\[\s*)?(?:[^\s:*(.]|\(.)[^\n]*)',
            '\\boxed\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})+\}',
            '\b(?:closest|nearest) (?:(?:[^.\n]|\.\S)*\b(?:is|be)|to) ((?:[^.\n]|\.\S)+)\.\s*(?:The answer is[ (.]*)?$'
        ],
        map {'The answer is Venus.': 'B', '\boxed{\text{Venus}}': 'B', 'It is closest to Venus.': 'B'},
        ['The answer is Venus or Mars.']),
    ('closing_words', 'fallback', 'words',
        [
            '^\s*(?:[^\n]|\n\S)+',
            '(?: ?(?:So|Therefore|Thus) )?([^.,\n]+) is the (?:correct|right|best) (?:answer|option|choice)\.?\s*$',
            '\b(?:is|are):? \*\*([^*]+)(?:\*\*\.|\.\*\*)',
            -- The last sentence's result, which a courtesy or the start of a cue may follow.
            mcq_result_verb() || '((?:[^.\n=≈]|\.\S)+?)\.?'
                || '(?:\s*(?:(?:Therefore, t|T)he(?: answer(?: is[ (:.]*)?)?|\\\]|Final Answer:'
                || '|(?:Let me know|(?:I h|H)ope (?:this|that|it)|Feel free|Would you like)[^.!?\n]*[.!?]))*\s*$'
        ],
        map {'Venus': 'B', 'The hottest is Venus.': 'B'},
        ['Heat builds up on Venus.']),
    ('only_cited', 'fallback', 'words',
        [mcq_citation()],
        map {'The clouds suggest Venus (B).': 'B', E'It is hot.\nB. Venus': 'B'},
        ['It is not Venus (B).', E'Which is it?\nA. Mercury', 'Think of Venus (B) and Mars (D).']),
    ('only_named', 'fallback', 'words',
        [
            '^\s*([^.,\n]+?)(?:[.!]\**\s|,? (?:because|since)\b| (?:is|are|was) (?:the |correct\b))',
            '^(?:[^.\n]*\b(?:is|are|was)|\s*[Ii]t''s) ([^.,\n]+?)(?:[.!]|, (?:which|[a-z]+ing)\b|,? because\b)',
            '\bI(?:''d|''ll| would| will)? (?:choose|pick|select|go with|say) ([^.,\n]+?)(?:[.!]|,? because\b|$)',
            '(?i)\b(?:so|thus|therefore|hence),? ([^.,\n]+?) (?:is|are|was) (?:the |correct\b)[^.\n]*\.\s*$'
        ],
        map {'Venus is the hottest.': 'B', 'I''d go with Venus.': 'B'},
        ['Venus is the hottest. Mars is the coldest.'])
) as rules(name, strength, form, patterns, reads, ignores)
