-- One row per sentence in `source(row_id, start, sentence, question, lead)`, with the one value that it states,
-- or else a veto. `lead` is the text before it. Gold plays no part.
--
-- A formula that ends the sentence is its value. Otherwise, of several numbers, those are passed over that
-- are not bold, come before the last `=`, repeat the question, or give a circumstance ("after 5 weeks").
create macro math_sentence_values(source) as table
with plain as materialized (
    select
        row_id,
        start,
        math_plain_sentence(sentence) as text,
        math_digits(regexp_replace(lead, '<<[^<>]*>>|\{,\}', '', 'g')) as working,
        regexp_extract_all(working, '=[\s*$\\]*(-?\d(?:[\d./]*\d)?)', 1) as results,
        coalesce(results[-1], '') as last_result,
        -- With no question at hand, its numbers are those that the working uses and never works out.
        coalesce(math_given_numbers(question), if(
            list_contains(math_given_numbers(text), last_result),
            list_filter(math_given_numbers(working), lambda number: not list_contains(results, number)),
            []
        )) as given,
        regexp_extract(lower(question), '.*(?:how many|, in) (?:more )?([a-z]{3})', 1) as asked_unit
    from query_table(source)
),

focused as materialized (
    select
        *,
        replace(text, '**', '') as unstyled,
        regexp_extract(unstyled, '^(?:.* (?:is equal to|is|are|be)(?: approximately| about)?:?|\w+,) (.*)', 1)
            .regexp_replace('^ *(?:a (\d))?|[ .]+$', '\1', 'g') as closing,
        list_filter(
            regexp_extract_all(text, '\*\*[^*]+\*\*(?: (?:thousand|[mb]illion))?'),
            lambda span: regexp_matches(span, '\d')
        ) as bold,
        if(len(bold) > 0, array_to_string(bold, ' and '), text).replace('**', '') as focus
    from plain
),

-- Words and the mathematics between them take turns.
pieces as materialized (
    select
        *,
        case
            when regexp_matches(closing, '(?:^|[^\\{a-zA-Z])(?:[b-zA-Z][a-z]{2}|a[a-mo-z][a-z]|[A-Z]{2,}s\b)') then null
            when list_contains(given, math_digits(closing)) and math_digits(closing) <> last_result then null
            when regexp_matches(unstyled, '\b(?:is|are|has) \d.*\b(?:and|while)\b.* (?:is|are) ') then null
            when math_is_formula(closing) then math_without_unit(math_outcome(closing, unstyled))
        end as formula,
        if(regexp_matches(focus, '=.*\b(?:and|or)\b.*='), focus, regexp_replace(focus, '^.*=', ''))
            .regexp_replace(
                '(\\[a-zA-Z]+|sqrt|\b(?:sin|cos|tan|log|ln|pi)\b| (?:dozen|hundred|thousand|[mb]illion|lakh|crore)\b)'
                || '|(-?(?:[a-zA-ZÀ-ÖØ-öø-ɏ][a-zA-ZÀ-ÖØ-öø-ɏ''’]+|[\x{400}-\x{1fff}\x{3001}-\x{d7ff}]+)(?:[-/][a-z]+)*\.?'
                || '|\b[aAI] |[,;:] )',
                '\1' || chr(1) || '\2' || chr(1),
                'g'
            )
            .replace(chr(1) || chr(1), '')
            .string_split(chr(1)) as turns
    from focused
),

numbers as materialized (
    select
        row_id,
        start,
        math_without_unit(regexp_replace(turns[place], '^(?:[ ,:"]|\. )+|[ .,:"]+$', '', 'g')) as value,
        math_digits(value) = last_result as is_result,
        list_contains(given, math_digits(value)) as is_given,
        rtrim(array_to_string(turns[:place - 1], '')) || ' ' as words_before,
        regexp_matches(
            words_before,
            '(?i)\b(?:after|for|in|over|within|during|on|per|each|every|the|all|from|his|her|their|these|those) $'
        ) and regexp_matches(turns[place + 1], '^[a-z]')
            or regexp_matches(words_before, '(?i)\b(?:if|when)\b[^,]*$')
            or regexp_matches(words_before || value, '\b(?:at|by) \d\d?(?::\d\d| [ap]\.m)')
            or coalesce(starts_with(turns[place + 1], '-'), false) as is_circumstance,
        regexp_matches(words_before, '(?i)\b(?:total(?: of|l?ing| is)?|there (?:are|were|will be)) $') as is_total,
        regexp_matches(words_before, '\d (?:out )?of (?:(?:the|his|her|their|its) )?(?:original |total )?$') as is_whole,
        (
            starts_with(turns[place + 1], nullif(asked_unit, ''))
            or is_result and regexp_matches(turns[place + 1], '^(?:left|remaining)')
        ) is true as is_asked
    from (select *, unnest(range(1, least(len(turns), 400) + 1, 2)) as place from pieces where formula is null)
    where regexp_matches(turns[place], '\d')
),

-- A number of the question's may also be the result, if it has just been worked out.
foremost as (
    from numbers
    qualify rank() over (
        partition by row_id, start
        order by
            is_given and not is_result, is_whole, not is_asked, not (is_asked and is_result),
            is_circumstance is true and (is_given or not is_result), is_given, not is_total
    ) = 1
),

picked as (
    select
        row_id,
        start,
        min(value) as value,
        count(distinct math_digits(value)) > 1 as is_several,
        bool_and(is_given and not is_result and is_circumstance) as only_repeats
    from foremost
    group by row_id, start
),

marked as materialized (
    select *, coalesce(formula, value) as answer, replace(unstyled, answer, '⟦' || answer || '⟧') as marked
    from pieces
    left join picked using (row_id, start)
)

select
    row_id,
    start,
    answer,
    math_digits(answer) = last_result and not contains(text, '=') or len(bold) > 0 as is_stressed,
    coalesce(
        math_sentence_veto(marked),
        case
            when answer is null then 'no_value'
            when is_several then 'several'
            when only_repeats then 'given'
            when not math_is_formula(answer) or regexp_matches(answer, '^(?:[+*/×^}]|- |\\times|\\cdot|x \d)') then 'working'
        end
    ) as veto
from marked
