-- The patterns of the rules, as macros.
with rules as (
    select row_number() over () as place, name, form, '(?:' || array_to_string(patterns, '|') || ')' as pattern
    from qa_rules
),

quoted as (
    select *, replace(pattern, '''', '''''') as text from rules
)

select unnest([
    format('create or replace macro qa_search_pattern() as ''{}''',
        string_agg(text, '|' order by place) filter (form in ('mark', 'cue'))),
    format('create or replace macro qa_line_pattern() as ''{}''', any_value(text) filter (form = 'line')),
    format('create or replace macro qa_abstention_pattern() as ''(?i){}''', any_value(text) filter (form = 'abstention')),
    format('create or replace macro qa_rule_of(matched) as case {} end', string_agg(
        format('when regexp_full_match(matched, ''{}'') then ''{}''', text, name), ' ' order by place
    ) filter (form in ('mark', 'cue')))
]) as statement
from quoted
