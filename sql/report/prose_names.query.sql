-- One row per item id or variant that may be a question or a system message itself, and not a name for one.
with names as (
    select item as name, question, item ~ '[!-~]{1,64}' as is_code from staged_rows
    union
    select item, question, item ~ '[!-~]{1,64}' from staged_items
    union
    select variant, question, variant ~ '[!-~]{1,40}' or length(variant) <= 20 and arm not in ('system', 'wording')
    from staged_rows
)

select distinct name
from names
where not is_code or name = question or length(name) > 12 and contains(question, name)
order by name
