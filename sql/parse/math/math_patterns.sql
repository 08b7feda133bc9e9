-- The patterns of the rules and vetoes, as macros.
with patterns as (
    select row_number() over () as place, name, form, '(?:' || array_to_string(patterns, '|') || ')' as pattern
    from math_rules
),

quoted as (
    select place, name, form, '''' || replace(pattern, '''', '''''') || '''' as pattern from patterns
),

bodies as (
    select
        string_agg(pattern, ' || ''|'' || ' order by place) filter (form = 'mark') as marks,
        string_agg(pattern, ' || ''|'' || ' order by place) filter (form = 'cue') as cues,
        any_value(pattern) filter (name = 'conclusion') as openers,
        any_value(pattern) filter (name = 'bare') as bare,
        any_value(pattern) filter (name = 'opening') as opening,
        string_agg(
            format('when regexp_matches(matched, ''^'' || {}) then ''{}''', pattern, name), ' ' order by place
        ) filter (form <> 'ending') as rules
    from quoted
),

vetoes as (
    select string_agg(format('when regexp_matches(marked, ''{}'') then ''{}''', replace(pattern, '''', ''''''), name), ' ' order by name) as vetoes
    from math_vetoes
    where pattern is not null
)

select unnest([
    'create or replace macro math_mark_pattern() as ''(?:'' || ' || marks || ' || '')''',
    'create or replace macro math_cue_pattern() as ''(?:'' || ' || cues || ' || '')''',
    'create or replace macro math_opener_pattern() as ' || openers,
    'create or replace macro math_answered_pattern() as ' || marks || ' || ''|(?:'' || ' || cues || ' || '')[\s*]*[-\d$\\(]''',
    'create or replace macro math_bare_pattern() as ' || bare,
    'create or replace macro math_opening_pattern() as ' || opening,
    'create or replace macro math_rule_of(matched) as case ' || rules || ' end',
    'create or replace macro math_sentence_veto(marked) as case ' || vetoes || ' end'
]) as statement
from bodies, vetoes
