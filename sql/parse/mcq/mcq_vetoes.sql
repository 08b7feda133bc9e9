-- One row per reason, beside the shared ones, to set a choice aside, with a response that shows it; and the
-- tests for them. `lead` is the text up to the end of the candidate's `phrase`, and `trail` the text after it.
create or replace view mcq_vetoes as
from (values
    ('not_a_label', 'The letter is a word, a variable, a name or part of an option''s text.', 'The answer is E = mc^2.'),
    ('no_such_option', 'No option has this letter or text.', 'The answer is (K).'),
    ('listed', 'It heads one line of an echo of the options, or of a walk through them.', E'A. Mercury\nB. Venus'),
    ('denied', 'The response rules it out, or goes on to say that no option fits.', 'It is unlikely to be (B).'),
    ('passing', 'Its sentence mentions the option and does not choose it.', 'That makes B wrong.'),
    ('remark', 'It is a runner-up, a first thought or the answer to an altered question, and another stands.',
        'The answer is (B). The next best option is (C).'),
    ('afterthought', 'It is weak, and follows a firm answer that nothing takes back.', 'The answer is (B). The nearest is (A).'),
    ('restart', 'The answer is stated again with another letter, and no reason between.',
        'The answer is (B). The answer is (C).'),
    ('several', 'Other options are put forward in the same way.', 'A is correct. B is correct.'),
    ('unfinished', 'The response breaks off, so its last words may be no conclusion.', 'The first planet is Mercury')
) as vetoes(name, meaning, example);

create macro mcq_no_option_pattern() as
    '(?i:\banswer\W*(?:is\W+)?(?:not (?:among|listed|in|one of|an option|available|provided|given|present)|none\b'
    || '|cannot be|there is no)|\b(?:cannot|can''t|unable to|will not|won''t) (?:\w+ly )?(?:select|choose|pick) (?:an?|any|one|the)\b'
    || '|\bnot an? (?:available |valid )?(?:option|choice)[^.\n]*\banswer is\b'
    || '|\banswer (?:is|should be) (?:[^.\n]|\.\d)*\bnot (?:among|listed|in the|one of|an option))';

create macro mcq_correction_pattern() as
    '(?:\b(?:Actually|Correction|No[,.!—])|(?:\.\.\.|[…—]) ?no,|(?i:\b(?:wait\b|actually(?:,| it)|oops|sorry|apolog'
    || '|(?:made an?|my) (?:mistake|error)|I was wrong|on second thought|hold on|scratch that|I meant?\b'
    || '|re-?(?:consider|check|evaluat|calculat|examin|think|vis)'
    || '|(?:that|this)(?: is|''s| was) (?:wrong|incorrect|a mistake|not (?:right|correct)))))';

-- What may stand between a supposition or a quotation and a rule's phrase.
create macro mcq_bridge() as '(?i:(?:it |answer(?: is|:)\W*)?$)';

-- Whether `trail` goes on with the option's own text, as in "A Madrid".
create macro mcq_quotes_option(trail, option) as
    coalesce(option <> '' and starts_with(lower(ltrim(left(trail, 40), ' ().:,*–—')), lower(left(ltrim(option, '('), 20))), false);

create macro mcq_ends_its_line(trail, option, is_named) as
    regexp_matches(trail, '^[)*]*[.!]?\** *(?:\n|$)') or (is_named and strlen(split_part(trail, chr(10), 1)) < strlen(option) + 9);

create macro mcq_is_not_a_label(label, trail, options) as
    -- "E = mc^2", "B-cell", "(E)-ene", "I'm", "U.S.", "J. K. Rowling", "is it B?", "E. coli"
    regexp_matches(trail, '^(?: ?[=^<>≈≤≥+×·⊃∨∧≡→%°]\s*[^/|]|[-(/]\w|\)(?:\\text\{)?-\w|[''’](?:[a-ce-z]|d\b)|[À-ž²³₀-₉]|\.[A-Za-z]\.|\. [A-Z]\. [A-Z]'
        || '|[)*]*\?|\*\w| \* |\. (?:coli|elegans|aureus|difficile|pylori|melanogaster|cerevisiae|albicans|sapiens)\b'
        || '| ?\\(?:cdot|times|approx|propto|[lg]eq?|sim|in|cup|cap|supset|vee|wedge|equiv|frac|sqrt|pi|sin|cos|ln|log)\b)')
    -- an article, a pronoun or a quantity, unless the sentence ends or goes on to a reason
    or (
        regexp_matches(label, '^(?:[AI]|[a-z]+|\d+)$') and regexp_matches(trail, '^(?:\**[ ~]+[\w$\\"“*-]|[.,:]\d)')
        and not regexp_matches(trail, '^\**\s+(?:- |\\[)\]]|(?:because|since|as|which|is|or|and|but|based|according|given'
            || '|due|for|with|here|in|It|The|This|Because|Explanation|porque|parce|car (?:il|elle|l[ae])|pois|weil|denn|omdat|karena|kwa sababu)\b|perché|vì )')
    )
    or (label < 'A' and regexp_matches(trail, '^(?:,|,? and) \d'))
    -- the parts of a question, "(a) 5 m, (b) 6 m"
    or (label = 'a' and regexp_matches(trail, '(?s)^\).*\bb\)'))
    -- "The answer is B cells"
    or (regexp_matches(trail, '^[.,]? \w') and len(list_filter(
        options, lambda option: starts_with(option, label) and starts_with(option, label || regexp_extract(trail, '^[.,]? \w+'))
    )) > 0);

create macro mcq_is_hedged(trail) as
    regexp_matches(trail, '^(?: [)\]])?[)\]}*$''"]*(?:'
        -- "A or B", "(A), or possibly (B)"
        || ',? \(?(?:or|and/or|o|ou|oder|atau|au|veya|hoặc|или|أو|या|বা) (?:(?:possibly|maybe|perhaps|else|option|choice) )*'
        || '(?:\\boxed|(?:Action: )?Answer\(|[(\[] |[(\[{*$''"])*(?:(?:[B-HJ-Zb-hj-z]|[IVX]{2,}|\d\d?)\b|[AIai](?:[^\w ]|$| or | depending))'
        || '| ?(?:或者?|、|和|または|か|또는|[와과]) ?\(?[A-Z]\b'
        -- "A, C and D", "A/B", but not "B, and C is wrong"
        || '|(?:(?:,? (?:and(?: also)?|[eyiи]|et|und|en|dan|ve|và|na|और|و) |[,;] ?| ?[/&] ?|\|| ?\\text\{ ?(?:and|or) ?\} ?| )(?:option )?(?:\\boxed|[(\[{*$''"])*'
        || '(?:[A-Z]|[IVX]{2,})[)\]}*$''"]*)+(?:\.| *\n| *$|,? or |, as | are | both))'
        || '|^\) ?(?:,|and) \([a-z]\)|^ ?\n[-*] [A-Z] *(?:\n|$)|^[.)] [^*\n]*\*\*,? (?:or|and) \*\*[A-Z][.)] ')
    -- but not "(B) H, P, L", whose text is a list of letters
    and not regexp_matches(trail, '^\) [A-Z](?:,| and [A-Z]\b)')
    -- "(A) 5 m or (B) 6 m", "A (5 m) or else B (6 m)"
    or (
        regexp_matches(trail, '^(?:(?:[).:]| -)\** (?:[^.\n(]|\.\d)*|\** \([^()\n]*\)| text),? (?:(?:and|/) (?:option )?(?:\([A-Z]\)|[B-Z][.)] \d|Option [A-Z] \([^()]*\)\.)'
            || '|or (?:(?:possibly|maybe|perhaps|else|option) )*\**(?:\([A-Z]\)|[A-Z](?:[.:)] \w| [-(]| [A-Z\d])))')
        and not regexp_matches(trail, '^[^(]*\([A-Z]\) (?:is|are|was|does|do|has|would|can)|^[^(.\n]*\b(?:neither|than|unlike)\b')
    );

-- Whether the sentence around a weak rule's match fails to choose the option. `is_named` is mcq_quotes_option.
create macro mcq_is_passing(rule, lead, label, trail, option, is_named) as
    case rule
        -- "neither A nor B is correct", "vitamin C is best", "20 J is closest", "(B) is correct in that", "A: Correct use of"
        when 'endorsed' then
            regexp_matches(lead, '(?i)(?:\b(?:nor|neither|or|statement|vitamin|plan|type|class|group|project|company|firm'
                || '|point|machine|stock|investment|model|drug|country)|\b\w\W* and|\(\w(?:, \w)*,) (?:option )?\(?\w\)?' || mcq_verdict() || '$')
            or regexp_matches(lead, '\d(?: ?°| )[A-Z]' || mcq_verdict() || '$')
            or regexp_matches(trail, '^(?:ly|\?| (?:in (?:that|stating|saying)|only if|if)\b|的?[吗嗎])')
            or (ends_with(lead, 'Correct') and (
                label = 'I' or (regexp_matches(trail, '^ [a-z]') and not regexp_matches(trail, '^ (?:answer|because|as|since)\b'))
            ))
            or (label >= 'a' and not regexp_matches(lead, '\b\w\)?' || mcq_verdict() || '$'))
        -- "another is (C)", "is (A + B)"
        when 'concluded' then
            regexp_matches(lead, '(?i)(?:(?:could|might|may)(?: also)? be|(?:\bsecond (?:most|best)[ a-z]*|(?:main|an) alternative'
                || '|(?:one|another) (?:possibility|candidate)|another|to consider|the (?:first|second|third|next) (?:option|choice)'
                || '|the second|, as) is) (?:option )?\(?\w$')
            or (regexp_matches(lead, '\(\w$') and not starts_with(trail, ')')
                and not (trail = '' and regexp_matches(lead, 'closest \w+ is \(\w$')))
        when 'offered' then not if(
            regexp_matches(lead, 'mak(?:es|ing)(?: option)?\W+\w$'),
            regexp_matches(trail, '^[)*]* the (?:correct|right|best) (?:answer|option|choice)'),
            mcq_ends_its_line(trail, option, is_named)
        )
        -- the start of a walk through the options, or a variable being defined
        when 'displayed' then not regexp_matches(trail, '^\**(?:[.):]|\s*$)') or not (
            regexp_matches(lead, '\b(?:is|be|was):\W*(?:Option )?\w$')
            or (is_named and not regexp_matches(
                lead, '(?i)\b(?:each|let.s|following|options|choices|statements|incorrect|wrong)\b[^.,\n]*:\W*(?:Option )?\w$'
            ))
        )
        -- "(A) is too short", "(a) The speed is", and "A:", which also opens a reply to "Q:"
        when 'opening' then regexp_matches(trail, '^[^\n]*' || mcq_tick() || '$') or not (
            regexp_matches(trail, '^(?: [)\]])?[.:!)*$}\]"''`。]*(?:\\[)\]]|<[/|]\w+\|?>)?[ ✅✓✔]*(?:\n|$)|^<\|')
            or regexp_matches(trail, '^[)*]*' || mcq_verdict())
            or (is_named and not regexp_matches(trail, '^[^.\n]* is (?:not|incorrect|wrong)\b'))
            or (label between 'B' and 'Z' and regexp_matches(trail, '^\)\** [^a-z]'))
            or (label between 'A' and 'Z' and regexp_matches(trail, '^[)*]*(?:[.:。、]|,? (?:because|since|as)\b| [-–—(])')
                and not (label = 'A' and regexp_matches(trail, '^: (?:Let|I[ '']|We |To |First|The (?:\w+ )?answer|[^\n]{40})')))
        )
        -- a walk that was cut off at its next label, or a sentence at its first letter
        when 'last_line' then
            ascii(regexp_extract(lead, '(?:^|\n)[-*( ]*([A-Z])[.):][^\n]*\s*\n[^\n]*\s*$', 1)) = ascii(label) - 1
            or regexp_matches(lead, '[.!?,a-z] (?:[Oo]ption )?\(?[A-Z]\)?$')
        else false
    end;

-- The veto of a label, going by its own surroundings, or null. `before` is `lead` without `phrase`.
create macro mcq_label_veto(rule, before, phrase, lead, label, trail, slot, options, is_named) as
    case
        when regexp_matches(before, supposition_pattern() || mcq_bridge()) then 'supposed'
        when regexp_matches(lead, '(?i)(?:\b(?:maybe|perhaps)|(?:not|n''t) think)(?: that)? it(?:''s| is| \w+ be)\W*(?:option )?\w$') then 'supposed'
        when contains(phrase, 'would be') and regexp_matches(trail, '^[^.,\n]* if [^.,\n]*\b(?:were|was|had)\b') then 'supposed'
        when regexp_matches(before, quotation_pattern() || mcq_bridge()) and regexp_matches(trail, rejection_pattern()) then 'quoted'
        -- Past the last option, only "the answer is (K)" is meant as a label.
        when slot is null then if(
            rule = 'stated' and regexp_matches(phrase, '\([A-WYZ]$') and regexp_matches(trail, '^\)(?:[^-]|$)'), 'no_such_option', 'not_a_label'
        )
        when rule = 'concluded' and regexp_matches(lead, '(?i)(?:\b(?:eliminated?|ruled? out|distractors?|if it|tempting)\b[^.,\n]*'
            || '|(?:unlikely to be|(?:not|n''t|never) (?:be|match|choose|select|pick|\w+ (?:to|with|by|in))) (?:option )?)\(?\b\w$') then 'denied'
        when mcq_is_passing(rule, lead, label, trail, options[slot], is_named) then 'passing'
        -- "Hepatitis C is correct", when that is an option
        when rule = 'endorsed' then if(
            contains(
                lower(array_to_string(options, '|')),
                nullif(lower(regexp_extract(lead, '(\w+ [A-Z])\**' || mcq_verdict() || '$', 1)), '')
            ),
            'not_a_label', null
        )
        when rule <> 'last_line' and regexp_matches(phrase, '(?:^|\n)[\s*(#-]*(?i:option |choice )?\w+$') and (
            regexp_matches(trail, '^(?:[.):][^\n]*| )?\n\s*[-*( ]*(?i:option |choice )?(?:[A-Z]|[IVX]+)[.):]')
            or (label in ('A', 'a', 'I', 'i', '1') and not regexp_matches(phrase, '\b(?:is|be)\b') and regexp_matches(
                regexp_replace(trail, '(?is)\b(?:explanation|other (?:options|choices))\b.*', ''),
                '(?i)^\**[.):].*(?:\s|(?s:.*)\n)[-*( ]*(?:option |choice )?(?:B|II|2)(?:[.):]|$)'
            ))
        ) then 'listed'
        when regexp_matches(trail, '^[)*]*,? (?:which )?(?:is (?:incorrect|wrong|false)|(?:is|does|can) ?n[o'']t)\b')
            and not regexp_matches(phrase, '\b(?:is|be)\b') then 'denied'
        -- "\boxed{e}", when e is an option's value
        when label >= 'a' and list_contains(options, label) then 'not_a_label'
        when not is_named and not regexp_matches(trail, '^(?:\)\.|\.?\s*$)') and mcq_is_not_a_label(label, trail, options) then 'not_a_label'
        -- The option's own words are masked, so that "(F) A and B" is no hedge.
        when mcq_is_hedged(if(is_named, replace(trail, rtrim(options[slot], '. '), 'text'), trail)) then 'hedged'
    end;

-- A clause that changes the question.
create macro mcq_altered_pattern() as '(?i:\bif (?:[^.\n]* )?(?:were|had|meant|asked|instead|you|your)\b[^.\n]*,)';

-- Whether a label is a side remark, which stands only if nothing was chosen before it.
create macro mcq_is_remark(rule, lead, trail) as
    case
        -- "A would be correct for Portugal", "D is the correct answer only if"
        when rule = 'endorsed' then regexp_matches(trail, '^ (?:only|(?:to|for) (?:a different|another))\b')
            or regexp_matches(lead, mcq_altered_pattern() || ' [^.\n]*$')
            or (regexp_matches(trail, '^ (?:for|if|when|had)\b') and regexp_matches(lead, ' would be [a-z ]+$'))
        when rule not in ('stated', 'boxed', 'concluded') then false
        -- A runner-up; but a question may ask for the worst option, and then a conclusion leads to it.
        when regexp_matches(lead, '(?i)\b(?:(?:next|second|third)[ -](?:best|closest|most \w+)|(?:least|less) \w+|worst|weakest'
            || '|wrong|incorrect|alternative|other possible|runner-up) (?:answer|option|choice|guess)?\W*(?:is|was|would be|:)\W*(?:option\W+)?\w+$')
            then not regexp_matches(lead, '(?i)\b(?:so|thus|therefore|hence)\b[^.\n]*$')
        when contains(lead, '":') then regexp_matches(lead, '(?i)(?:explanation|reason\w*|rationale)": ?"[^"]*$')
        -- the answer to an altered question or to one part of it, or a first thought
        else regexp_matches(lead, '(?i)(?:' || mcq_altered_pattern() || '(?: then)? (?:the|my) (?:\w+ )?answer is'
            || '|\b(?:if|otherwise|(?-i:For|On|Under|Without|Had|Were))\b[^.\n]* (?:(?:the|my) (?:\w+ )?answer would be|I(?: would|''d) (?:choose|pick|select|go with|answer))'
            || '|answer (?:to|for) (?:part )?\([a-d]\) is|answer was'
            || '|\b(?:your|initial|preliminary|draft|first|original|previous|model|student.s) answer\**:'
            || '|(?:thought(?: that)?|at first(?: glance| sight)?,?|initially,?) the (?:\w+ )?answer (?:is|was|would be|seems to be))'
            || '\W*(?:boxed\W*)?\w+$')
    end;

-- Whether `gap`, the text from one statement to the end of the next, holds no reasoning: only the rest of the
-- first one's line, perhaps a heading such as "So, the final answer is:", and the cue again.
create macro mcq_is_restart(gap) as
    regexp_matches(gap, '(?i)^(?:[^\n]*\n|[)*}$\]\\]*[.,]? )[\s*#\d.)-]*'
        || '(?:(?:(?:now|given the above)\b[^.\n]*|so,? the final answer is):\s*\n|(?:final )?answer\W+)?'
        || '(?:the )?(?:(?:best|correct) )?answer(?: is|\W*:)\W*(?:boxed\W*)?\w+$')
    and not regexp_matches(gap, '(?i)^[^\n]*\b(?:but|however|yet|though|although)\b|^\)?\. \w+ \w+ [^\n]*\.\s');

-- The veto of a words rule's match, `found` in `text`, that stands for `option`; or null.
create macro mcq_words_veto(rule, text, found, option, options, cut_off) as
    case
        when rule = 'option_text' then null
        when rule = 'closing_words' and regexp_matches(found, '^\w+:? \*\*') and len(string_split(text, '**')) > 3 then 'several'
        -- A last sentence is whole if it is closed, a cue follows, or its value is too particular to match by chance.
        when rule = 'closing_words' then if(
            starts_with(text, found) and not regexp_matches(found, '\b(?:is|are|be|equals|gives)\b|=') or trim(found) = option
            or regexp_matches(text, '(?:[.!][*"]*|\nWould you like[^\n]*\?|\\\]|\$\$|\b[Tt]he answer(?: is)?[ (:.]*|Answer:|\. The)\s*$')
                and not (cut_off and regexp_matches(text, '\d\.$'))
            or not cut_off and regexp_matches(text, '(?:\bis|=) -?\w*[1-9][\w.,]*[1-9]\w*\$?\s*$') or not ends_with(text, found),
            null, 'unfinished'
        )
        when cut_off then 'unfinished'
        when not regexp_matches(text, '[.)!?][*"]*\s*(?:The answer is[ (.]*)?$')
            and if(rule = 'only_cited', not ends_with(rtrim(text, E'* \n'), rtrim(found) || ' ' || option), strlen(text) >= 80)
            then 'unfinished'
        when regexp_matches(text, mcq_no_option_pattern() || '|(?i:none of the|more (?:context|information)'
            || '|(?:cannot|can''t|unable to) (?:\w+ly )?(?:provide|determine|answer|tell|say|be sure)|(?:you|please) (?:share|provide|clarify))')
            or regexp_matches(
                replace(lower(text), lower(if(rule = 'only_cited', found, trim(option, '. '))), chr(1)),
                '(?:\b(?:not|no|never|if|whether|unlike|out)\b|n''t)[^.\n]*\x01|\x01[^.\n]*\?'
                || '|\x01[^.,\n]*(?:\b(?:not|wrong|incorrect|false|(?:first|last|next) (?:option|choice))\b|n''t)'
            ) then 'denied'
        when rule = 'only_named' then case
            -- A response repeats the figures that it was given.
            when not regexp_matches(lower(option), '^[^\d=]*[a-z]{3}') or regexp_matches(text, '(?i)\b(?:but|however)\b') then 'passing'
            when len(list_filter(options, lambda other: regexp_matches(lower(other), '^[^\d=]*[a-z]{3}')
                and contains(replace(lower(text), lower(trim(option, '. ')), ''), lower(trim(other, '. '))))) > 0 then 'several'
        end
        -- A walk through the options is no rival to a citation within a sentence.
        when list_unique(list_transform(
            regexp_extract_all(text, mcq_citation()),
            lambda cited: if(regexp_matches(cited, '^\n\w') and found[1] <> chr(10), null, rtrim(cited, '). ')[-1])
        )) > 1 then 'several'
        when regexp_matches(text, '(?i:\blet(?:.s| me)\b)[^\n]*\s*\*\*A[.)] ')
            or regexp_matches(found, '^\n\(?A') and regexp_matches(text, '\n\(?A[.)] [^\n]*\s*\n\S|[:?]\s*\n\(?A[.)] ') then 'listed'
        -- A citation needs the option's own words in its sentence, unless the response ends on it as the answer.
        when regexp_matches(text, '(?:\([Oo]ption [A-Z]\)|answer is [^\n]*[ (](?:\([A-Z]\)|option [A-Z]\)?))\.?\s*$') then null
        when strlen(mcq_plain(option)) <= 2 or not contains(
            mcq_plain(regexp_extract(replace(text, found, chr(1)), '(?:[^.\n]|\.\S)*\x01(?:[^.\n]|\.\S)*')), mcq_plain(option)
        ) then 'passing'
    end
