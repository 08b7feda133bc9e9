-- One row per item id or variant that may be a question or a system message itself, and not a name for one.
with names as (
    select item as name, question, 64 as longest_code, 0 as longest_phrase from staged_rows
    union
    select item, question, 64, 0 from staged_items
    union
    select variant, question, 40, if(arm in ('system', 'wording'), 0, 20) from staged_rows
)

select distinct name
from names
where length(name) > if(regexp_full_match(name, '[!-~]+'), longest_code, longest_phrase)
    or name = question
    or length(name) > 12 and contains(question, name)
order by name
