-- One row per row of the relation `source(row_id, response)` that holds a short answer. Gold plays no part.
-- The first rule that finds anything wins, and within a rule the last match.
create macro qa_short_answers(source) as table
with visible_texts as materialized (
    select row_id, qa_visible(response) as visible from query_table(source)
),

found as materialized (
    select
        row_id,
        [
            regexp_extract_all(visible, '(?is)<answer>\s*(.*?)\s*</answer>', 1),
            regexp_extract_all(visible, '\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}', 1),
            regexp_extract_all(visible, '(?i)"(?:final_)?answer"\s*:\s*"((?:[^"\\]|\\.)*)"', 1),
            regexp_extract_all(visible, '(?im)(?:\banswer\**(?: is\b\**:?|\s*:)|^A:)[\s*]*([^\s*:].*)', 1),
            -- A line that ends in a colon only introduces the answer.
            regexp_extract_all(visible, '\A(?:\s*.*:[ \t\r*]*\n)*\s*(.*[^\s:*]\**)[ \t\r]*(?:\n|\z)', 1)
        ] as by_rule
    from visible_texts
),

best as (
    select
        row_id,
        list_position(list_transform(by_rule, lambda matches: len(matches) > 0), true) as place,
        ['tag', 'box', 'json', 'stated', 'first_line'][place] as rule,
        by_rule[place] as lines
    from found
),

cleaned as (
    select
        row_id,
        rule,
        lines[-1] as matched,
        list_transform(lines, lambda line: qa_trimmed(line)) as answers,
        regexp_matches(answers[-1], qa_abstention())
            or rule = 'stated' and regexp_matches('answer is ' || answers[-1], qa_abstention()) as abstains
    from best
)

select
    row_id,
    if(abstains, 'unanswerable', answers[-1]) as answer,
    if(abstains, 'abstention', rule) as rule,
    matched,
    len(list_distinct(list_transform(answers, lambda said: qa_normal(said)))) > 1 as conflict
from cleaned
-- A response cut off at "The answer is" has given none.
where answers[-1] is not null and not regexp_matches(answers[-1], '(?i)\banswer is$')
