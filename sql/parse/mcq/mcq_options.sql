-- Which option a label or some words stand for. Each macro gives its place, from 1, or null.

-- With unknown options, the capital X is the placeholder of an echoed instruction.
create macro mcq_letter_slot(letter, n_options) as
    case
        when n_options is null and letter = 'X' then null
        when ascii(letter) - 64 between 1 and coalesce(n_options, 26) then ascii(letter) - 64
    end;

-- `option_labels` are the prompt's own, if they were not letters. With unknown options, a small letter past j is a variable.
create macro mcq_slot(label, option_labels, n_options) as
    case
        when list_contains(option_labels, upper(label)) then list_position(option_labels, upper(label))
        when list_contains(option_labels, lower(label)) then list_position(option_labels, lower(label))
        when strlen(label) = 1 and (n_options is not null or label <= 'j') then mcq_letter_slot(upper(label), n_options)
    end;

-- Each line without what does not tell options apart: case, markup, spacing, an opening article, thousands
-- separators and trailing zeros.
create macro mcq_plain(lines) as
    lower(lines)
        .replace('−', '-')
        .replace('’', chr(39))
        .regexp_replace('\\[dt]?frac\{(\w+)\}\{(\w+)\}', ' \1/\2', 'g')
        .regexp_replace('\\times|\\cdot|·| [x*] ', '×', 'g')
        .regexp_replace(',(\d\d\d)\b| (000)\b', '\1\2', 'g')
        .regexp_replace('\.0+\b|(\.\d*[1-9])0+\b', '\1', 'g')
        .regexp_replace('(\d)[ *(){}]+(\d)', '\1_\2', 'g')
        .regexp_replace('(?m)^[ *"“:({]*(?:the|an?) |\\(?:boxed|text[a-z]*|math[a-z]+|left|right|[,;!()\[\]])', '', 'g')
        .regexp_replace('(?m)[. \t*"”$)]+$|[ \t\r*$"“”`~{}()\\]', '', 'g');

-- Plain text that is one number and perhaps a unit.
create macro mcq_quantity(plain) as regexp_extract(
    plain,
    '^(?:approximately|about|approx|≈)?\+?(-?\d*\.?\d+(?:/\d+)?(?:×10\^-?\d+)?)((?:[a-z%°µμω]|\^circ)(?:[a-z/×]|\^-?\d)*)?$',
    ['number', 'unit']
);

-- One may leave the unit out, or spell out what the other abbreviates ("L" and "liters").
create macro mcq_same_quantity(a, b) as
    a.number = b.number
    and not regexp_matches(a.unit || ' ' || b.unit, 'illion|thousand|hundred|lakh|crore|\b(?:pi|sqrt|or|and|to|[ixyn]\b)')
    and (
        a.unit = '' or b.unit = '' or a.unit = b.unit
        or starts_with(greatest(a.unit, b.unit), least(a.unit, b.unit))
        and regexp_matches(greatest(a.unit, b.unit), '^(?:sec|gram|met[er]|lit[er]|joule|volt|watt|newton|hour|inch|kelvin|amp)[a-z]*$')
    );

-- Options with identical text are one option.
create macro mcq_only_match(options, is_match) as
    case when len(list_distinct(list_where(options, is_match))) = 1 then list_position(is_match, true) end;

-- By exact text, by plain text, or else by quantity. A near miss is not a match.
create macro mcq_named_slot(words, plain, quantity, options, plain_options) as
    case
        when plain = '' then null
        when list_contains(options, words) then list_position(options, words)
        when list_contains(plain_options, plain)
            then mcq_only_match(options, list_transform(plain_options, lambda option: option = plain))
        when quantity.number <> '' then mcq_only_match(options, list_transform(
            plain_options, lambda option: if(contains(option, quantity.number), mcq_same_quantity(quantity, mcq_quantity(option)), false)
        ))
    end;

-- The ways to read the line after a cue, the fullest first: all of it, its first sentence, what comes before
-- a reason or a gloss, and the right side of an equation.
create macro mcq_trimmings(line) as [
    line,
    nullif(regexp_replace(line, '\.["*)]* [A-Z].*|(\pL)!.*', '\1'), line),
    nullif(regexp_replace(line, '(?:,? (?:because|since)\b|, (?:which|as)\b| \((?:[A-Za-z]{3}|[A-Z]\))| [–—] ).*', ''), line),
    nullif(regexp_replace(line, '^(?:\\boxed\{|\\\(|\$)?\s*\\?\w+(?:_\{?\w+\}?)? ?(?:=|≈|\\approx)', ''), line)
]
