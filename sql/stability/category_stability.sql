-- One row per result and category, over the items of item_stability.
create or replace view category_stability as
select
    result_id,
    category,
    count(*) as items,
    round(exact_mean(accuracy), 12) as accuracy,
    round(exact_mean(cr), 12) as cr,
    avg((pattern is not distinct from 'flipping')::integer) as flipping
from item_stability
where category is not null
group by result_id, category
