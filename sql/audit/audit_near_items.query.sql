-- The five item ids most like $1.
select item
from (select distinct item from usable_rows)
order by
    audit_loose(lower(item)) = audit_loose(lower($1)) desc,
    ends_with(item, '/' || $1) desc,
    contains(lower(item), lower($1)) desc,
    levenshtein(lower(left(item, 200)), lower(left($1, 200))),
    abs(try_cast(item as double) - try_cast($1 as double)),
    item
limit 5
