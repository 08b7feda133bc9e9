-- The patterns and rewrites for an answer that is given in words.

create macro math_answer_is_pattern() as
    '(?i:\banswer\b\**(?:(?: to (?:the|this) (?:problem|question))?'
    || ' (?:is|would be|should be|must be|will be)\b[ *]*?:?| *[:=→]| [–—] ))';

-- One character of a sentence. The stop of a title or an abbreviation does not end one.
create macro math_within_sentence(stops) as
    '(?:\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Rs|vs|approx|sq)\. |[^\n.。।' || stops || ']|\.(?:[^\s"$]|\$+[^\s$]))';

create macro math_display_pattern() as '(?:\$\$[^$]+\$\$|\\\[(?:[^\\]|\\[^\]])+\\\])';

-- A sentence that goes on to a formula on a line of its own.
create macro math_leads_on(stops) as
    math_within_sentence(stops) || '*(?::\**|\b(?:is|are|be))\s*\n\s*(?:' || math_display_pattern()
    || '|[*$\\(]+ ?[-\d]' || math_within_sentence(stops) || '*|-?\d[\d,.]*[ \r]*(?m:$))';

-- The rest of a sentence, or one displayed formula.
create macro math_sentence_pattern() as
    '(?:' || math_display_pattern() || '|' || math_leads_on('"') || '|' || math_within_sentence('"') || '+(?:\.\$*|[。।])?)';

-- What a cue announces, up to the clause that explains it. A list's bullet is no minus sign, and the stars of
-- `2**3` are not bold type.
create macro math_clause(sentence) as
    math_unwrap(
        sentence
            .regexp_replace('^(?i:indeed|therefore|thus|simply|exactly|equal to|approximately|about)\b[ ,]*|^Rs\b\.? ?', '')
            .regexp_replace('(?s)[,;]? (?i:because|since|which|as|so|but|when|i hope)\b.*', '')
            .regexp_replace('(?s)(?:, not | \((?:[a-zA-Z]{2,} [^()]*|[a-z-]{4,})\)|\*\*!| *[✅✔✓🎉]|</|<\|).*', '')
            .regexp_replace('(?s)! +[A-Z].*', '!')
            .regexp_replace('(\b|\))\*\*(-?\d|\(|[knx]\b)', '\1^\2', 'g')
            .replace('**', '')
            .rtrim(',; ')
    );

-- Whether a clause is an answer in itself, though it holds no mathematics.
create macro math_is_word_answer(clause) as
    regexp_full_match(clause, '[a-zA-Z]+|(?i:no (?:real )?solutions?|infinitely many|all real numbers)')
    and not regexp_full_match(
        clause,
        '(?i)(?:in)?(?:correct|valid)|right|wrong|not|the|an?|below|above|unique|unclear|\w{3,}(?:ed|ble|ent|ly)'
    );

-- Whether a text opens with words, in LaTeX or not, and goes on to a number.
create macro math_is_sentence(text) as
    regexp_matches(text, '^\W*(?:text\w*\{ *)?[A-Z][a-z]+[.''’s]* [A-Za-z]{2,}(?s:.*)\d');

-- Arabic, Devanagari and Bengali digits as ASCII, and 1.250,5 as 1250.5 after a cue in a language that writes so.
create macro math_local_digits(sentence, matched) as
    case
        when regexp_matches(matched, '^(?i:antwo|respuesta|réponse|r[ie]sposta|jawaban|(?:doğru )?cevap|odpo|svar|đáp án|ответ)')
            then sentence
                .regexp_replace('\b([1-9]\d{0,2})\.(\d{3})(?:\.(\d{3}))?(?:\.(\d{3}))?\b', '\1\2\3\4', 'g')
                .regexp_replace('(\d),(\d\d?)\b', '\1.\2', 'g')
        when regexp_matches(sentence, '[٠-٩۰-۹०-९০-৯]')
            then translate(sentence, '٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹०१२३४५६७८९০১২৩৪৫৬৭৮৯٫٬', repeat('0123456789', 4) || '.,')
        else sentence
    end;

-- A sentence as plain text, with `**` for bold type. Calculator notes, currency signs, asides and math
-- delimiters go, a share that is restated as a percentage is that percentage, and one restated as a decimal is the share.
create macro math_plain_sentence(sentence) as
    sentence
        .regexp_replace('<<[^<>]*>>|\\?[$€£¥₹]|\\[()\[\]!]|\\(?:left|right|displaystyle)\b|\\pmod ?\{?\w+\}?', '', 'g')
        .replace('{,}', ',')
        .replace('\%', '%')
        .replace('__', '**')
        .regexp_replace('\\(?:text|textit|textrm|mathrm|mbox) *\{([^{}]*)\}', ' \1 ', 'g')
        .regexp_replace('\\(?:textbf|mathbf|boldsymbol) *\{([^{}]*)\}', '**\1**', 'g')
        .regexp_replace('(\\\\)|\\[,; ]|\\q?quad\b|\\(?:begin|end)\{align\w*\*?\}', '\1 ', 'g')
        .regexp_replace('\s+', ' ', 'g')
        .regexp_replace(' \((?:[^()]*=[^()]*|(?:[^()]* )?[a-z]{2,}[ ,][^()]*|[^()]* [a-z]{2,})\)', '', 'g')
        .regexp_replace('(?:\d*[./]\d+|\\frac\{\d+\}\{\d+\})\** ?,? (?:or|which is) (\**[\d.]+%)', '\1')
        .regexp_replace('(\d/\d+|\\frac\{\d+\}\{\d+\})(\**) ?, or (?:approximately |about )?\**\d*\.\d+\**[ .]*$', '\1\2')
        .regexp_replace('^((?:\w+, )?)(?i:since|because) .*?, ((?:he|she|they|it|the|there|[A-Z])\D*\d)', '\1\2')
        .regexp_replace(' (and|so) since ', ' \1 as ')
        .regexp_replace('^(\D*\b(?:number of|smallest|largest|least|greatest|sum of)\b).*[^,] (?:such that|whose) .* (is [^a-z]*\d[^a-z]*)$', '\1 \2')
        .regexp_replace('(\d.*?)(?:, not [\d.]+$|,? (?:because|since|instead of|rather than|including|which includes|such that|whose|namely|and is achieved)\b.*)', '\1')
        .regexp_replace('^.*\d.*, (?:so|meaning|which means)(?: that)? (.*\d)', 'So, \1')
        .regexp_replace('(\d.*?),? (?:if|when|for|at|where|with) [a-z] ?= ?[^ ]+', '\1')
        .regexp_replace('\\approx|\\equiv|[≈≡]|=>|(?:, which)? (?:equals|simplifies to)\b', ' = ', 'g')
        .regexp_replace('^[ #>]+|[ .!。।]+$', '', 'g');

-- What a formula in a sentence comes to: the end of a chain of equalities, or of a sum that is worked out.
-- So does a function's value, or a sum of letters other than coordinates. Named values, lists of them, and an
-- equation that the sentence presents as one all stay whole.
create macro math_outcome(formula, sentence) as
    case
        when regexp_matches(formula, ' (?:and [^=,]*[-+*/]|so )[^=,]*=') then regexp_replace(formula, '^.*= *', '')
        when regexp_matches(formula, '=.*(?:\b(?:and|or)\b|[,;]).*=|[<>!]=') then formula
        when regexp_matches(formula, '=.*=|^(?:[^a-zA-Z]|\d ?x ?\d|\\(?:times|frac|div|cdot))*=')
            or regexp_full_match(formula, '(?:[a-zA-Z](?:\^\S{2,4})?\([-\d, ]+\)|[a-w](?: ?\+ ?[a-w])+) *= *-?[\d./]+')
            or not regexp_matches(formula, '^[a-zA-Z](?:\(.\))? ?=')
            and regexp_matches(sentence, '\b(?:is|are|be)\b')
            and not regexp_matches(sentence, '(?i)answer|equation|line|plane|circle|curve|bola|ellipse|locus|asymptote')
            then regexp_replace(formula, '^.*= *', '')
        else formula
    end;

-- A number without a unit that would pass for a variable.
create macro math_without_unit(value) as regexp_replace(value, '^([\d,.]+)(?: ?[gL]| m|°[CF]|/)$', '\1');

-- A number as it is looked up in the question.
create macro math_digits(number) as regexp_replace(number, '[,%]|\.0+\b', '', 'g');

create macro math_given_numbers(question) as
    list_transform(regexp_extract_all(question, '\d(?:[\d,./]*\d)?'), lambda number: math_digits(number))
    || list_transform(
        regexp_extract_all(lower(question), '\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b'),
        lambda word: list_position(
            string_split('one two three four five six seven eight nine ten eleven twelve', ' '), word
        )::varchar
    );

-- The stems of the words that say what a sentence is about.
create macro math_topic(sentence) as
    list_distinct(list_transform(
        regexp_extract_all(
            regexp_replace(lower(sentence), '\b(?:how|many|much|what|does|did|the|will|are|was|were|has|have|and|for)\b', '', 'g'),
            '[a-z]{3,}'
        ),
        lambda word: left(word, 4)
    ));

-- Whether the words before a candidate only suppose it. A box is judged by the cue that introduces it.
create macro math_is_supposed(lead, matched, is_mark) as
    if(
        is_mark,
        regexp_matches(lead, supposition_pattern() || math_answer_is_pattern() || '[ $\\(]*$')
            and not regexp_matches(lead, '(?i)\b(?:each|every) answer\W*$'),
        regexp_matches(lead, '(?:' || supposition_pattern() || '|(?i:\b(?:maybe|perhaps|not|guess|check(?:ing)?|verify) (?:that )?)'
            || determiner_pattern() || ')$')
    );

-- Whether a sentence has changed the question, as in "If x were 3, the answer would be 15".
create macro math_is_altered(lead) as
    regexp_matches(lead, '\b(?:[Ii]f|Without) (?:[^.\n]|\.\d)*(?:, (?:then )?the |would be\W*)$');
