-- The rows of mcq_rules as macros, since DuckDB compiles a pattern once only if it is a constant.
--     mcq_scan(label)      the last words of any label rule, with `label` for @. It runs over whole responses,
--                          so it leaves out all before ⋯: skipping words there overflows RE2's cache of states.
--     mcq_phrase(lead)     the first label rule that matches at the end of `lead`, and what it matches
--     mcq_wordings(text)   for each pattern of the words rules, in order: its rule, last match and words
--     mcq_strength(rule)

-- The cache also overflows if a pattern tells many characters apart, so text without Greek, Cyrillic, Asian or
-- African letters, shapes or emoji is searched by a pattern without them.
create or replace macro mcq_other_script() as '[\x{370}-\x{1fff}\x{2580}-\x{10ffff}]';
create or replace macro mcq_in_latin(pattern) as regexp_replace(pattern, mcq_other_script(), chr(1), 'g');

with patterns as (
    select name, strength, form, place, unnest(patterns) as pattern, generate_subscripts(patterns, 1) as step
    from (select *, row_number() over () as place from mcq_rules)
),

quoted as (
    select
        * exclude (pattern),
        '''(?:' || replace(pattern, '''', '''''') || ')''' as words,
        '(?:' || replace(replace(pattern, '~', mcq_markup() || '*'), '''', '''''') || ')' as marked,
        '(?:' || regexp_replace(marked[4:], '^.*⋯', '') as tail,
        marked.replace('⋯', '').replace('@', '(?:[IVX]{2,5}|[ivx]{2,5}|[A-Za-z]|\d\d?)') as whole,
        if(regexp_matches(pattern, '(?:^|[^\\])\([^?\]]') and name <> 'only_cited', 1, 0) as words_group
    from patterns
),

label_rules as (
    select name, place, string_agg(tail, '|' order by step) as tails, string_agg(whole, '|' order by step) as whole
    from quoted
    where form = 'label'
    group by all
)

select format(
    'create or replace macro mcq_scan(label) as replace(''(?:{})'', ''@'', label)', string_agg(tails, '|' order by place)
) as statement
from label_rules
union all
select 'create or replace macro mcq_phrase(lead) as case ' || string_agg(format(
    'when regexp_matches(lead, ''(?:{0})$'') then struct_pack(rule := ''{1}'', text := regexp_extract(lead, ''(?:{0})$''))',
    whole, name
), ' ' order by place) || ' end'
from label_rules
union all
select 'create or replace macro mcq_wordings(text) as [' || string_agg(format(
    'list_transform(regexp_extract_all(text, {0})[-1:], lambda found: '
    || 'struct_pack(rule := ''{1}'', found := found, words := regexp_extract(found, {0}, {2})))[1]',
    words, name, words_group
), ', ' order by place, step) || ']'
from quoted
where form = 'words'
union all
select 'create or replace macro mcq_strength(rule) as case rule '
    || string_agg(format('when ''{}'' then ''{}''', name, strength), ' ') || ' end'
from mcq_rules
