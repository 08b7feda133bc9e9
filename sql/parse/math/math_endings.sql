-- One row per finished response in `source(row_id, body, question, finish_reason)` that may be its own answer,
-- or may open or end by stating it. The columns are those of math_candidates, with places within `body`.
create macro math_endings(source) as table
with wholes as materialized (
    select
        row_id, body,
        -- A sum that is said in full, "48 plus 3 is 51", stands for its result.
        math_unwrap(regexp_replace(
            trim(body, E' \t\r\n'),
            '^[^\pL\n]*\d[^\pL\n]*(?:(?:[-+*/×÷^]|\\(?:times|div|cdot)| (?:x|plus|minus|times|(?:divided|multiplied) by) |% of )'
            || '[^\pL\n]*\d[^\pL\n]*)+ (?:is equal to|is|equals|makes|gives) (\S*\d\S*)$',
            '\1'
        )) as answer
    from query_table(source)
    where regexp_matches(body, math_bare_pattern()) and not regexp_matches(body, math_box_pattern())
),

bare as materialized (
    from wholes
    where regexp_full_match(answer, '[a-zA-Z]{1,20}') or (
        math_is_formula(answer)
        and not regexp_matches(answer, '(?i)\.\s|[a-z]{2}.* [a-z]+ [a-z]+ [a-z]|^[a-z]{2} [a-z]|=.*\n|[\d$%)] is ')
    )
),

-- A sentence may as well be the first step, so the working must arrive at its value.
openings as materialized (
    select
        row_id,
        rtrim(regexp_extract(body, math_opening_pattern()), E' \r\n') as opening,
        regexp_extract(opening, '-?\d(?:[\d,./]*\d)?%?') as answer,
        if(
            regexp_matches(opening, '^[\s*\\$]*-?\d[^\n.]*$') or list_contains(
                regexp_extract_all(math_digits(body), '=[\s*$\\]*(-?\d(?:[\d./]*\d)?)', 1)[-1:], math_digits(answer)
            ),
            if(regexp_matches(body, doubt_pattern()) or regexp_matches(opening, 'illion|thousand'), 'working', null),
            'working'
        ) as veto
    from query_table(source)
    anti join bare using (row_id)
    where regexp_matches(body, math_opening_pattern())
),

-- A check or a confidence that follows the conclusion is no part of it, unless it finds fault.
unchecked as materialized (
    select
        *,
        regexp_extract(body, '(?s)\n[#*( ]*(?:(?:To|Let.s) (?:verify|check|confirm)|Verification|(?:Quick c|C)heck|Confidence)\b.*')
            as checking,
        if(
            regexp_matches(checking, '(?:\b(?:correct|confirm(?:s|ed)|checks out|matches|satisfied)\b|[✓✔✅])[^\d]*$|^\n[*(]*(?:Check|Confidence)\**:.*\s*$')
                and not regexp_matches(checking, '(?i)\b(?:not|however|wait|mistake)\b|n[''’]t\b'),
            left(body, length(body) - length(checking)),
            body
        ) as text,
        right(text, 1000) as tail
    from query_table(source)
    anti join bare using (row_id)
),

-- The last sentence with a digit, and what follows it.
sentences as materialized (
    select
        *,
        regexp_extract(
            tail,
            '(?:^|[.!?][*$]* +|[\n。।])\s*(' || math_leads_on('?') || '\.?|' || math_display_pattern() || '|'
            || math_within_sentence('?') || '*\d' || math_within_sentence('?') || '*[.。।]?[*$]*)(\s\D*)?$',
            ['sentence', 'after']
        ) as found,
        found['sentence'] as sentence,
        length(text) - length(sentence) - length(found['after']) as start,
        right(left(text, start), 1000) as lead
    from unchecked
),

-- After a conclusion may come a courtesy, but no doubt, plan or unfinished sentence.
closings as materialized (
    select
        row_id, start, sentence, question, lead, found['after'] as after,
        math_topic(regexp_extract(question, '[^.,]*[.?]?\s*$')) as asked,
        len(list_intersect(math_topic(sentence), asked)) as words_asked
    from sentences
    where regexp_matches(sentence, '\d')
        and not regexp_matches(sentence, '^\d+\.(?:\s|$)')
        and (finish_reason is not null or regexp_matches(sentence || after, '(?:[.!?。।]["*$]*|\*\*|\\[)\]]|\$)[^\w:]*$'))
        and not regexp_matches(
            regexp_replace(after, '(?i)[^.!\n]*\b(?:let me know|feel free|hope th\w+ helps|would you like|want me to)\b[^\n]*', '', 'g'),
            '(?i)\b(?:however|but|not|cannot|no|error|need|needs|let|next|now|then|wait|please|therefore|so|thus'
            || '|still|must|solv\w+|find|calculate|add|subtract|multiply|divide)\b|n[''’]t\b|[?:]'
        )
)

select row_id, 0 as start, length(body) as stop, 'bare' as rule, math_outcome(answer, '') as answer, null as veto
from bare

union all

select row_id, 0, length(opening), 'opening', answer, veto
from openings

union all

select
    row_id,
    start,
    start + length(sentence),
    'conclusion',
    answer,
    coalesce(veto, case
        when regexp_matches(sentence, '^\W*' || math_opener_pattern()) or is_stressed then null
        when row_id in (select row_id from openings where veto is null) then 'working'
        when regexp_matches(after, '\w') or regexp_matches(sentence, '^\s*[-*] |\balso\b') then 'working'
        when list_contains(math_given_numbers(question), math_digits(answer)) then 'given'
        -- A paragraph of its own, that works nothing out.
        when regexp_matches(lead, '^\s*$|\n\s*\n\s*$') and regexp_matches(sentence, '^\W*[A-Z][^=]*$') then null
        -- It speaks of what was asked. One word of that is enough where it works the value out and stops.
        when words_asked >= greatest(2, len(asked) * 0.6) then null
        when regexp_matches(sentence, '= \\?\$?-?\d[\d,./]*[^\d=,]*\.$') and (words_asked > 0 or contains(sentence, ', so ')) then null
        else 'working'
    end)
from closings
join math_sentence_values('closings') using (row_id, start)
