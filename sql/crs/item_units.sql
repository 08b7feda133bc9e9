-- One row per dataset and item, with the unit that resampling and splitting keep whole: its cluster, or itself.
-- A dataset's units are numbered from 0, alike for every run.
create or replace table item_units as
with named as (
    select dataset, item, coalesce('cluster ' || min(cluster), 'item ' || item) as name
    from graded
    group by dataset, item
)

select dataset, item, name, dense_rank() over (partition by dataset order by name)::integer - 1 as unit
from named
