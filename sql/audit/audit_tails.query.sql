-- One row per way that a response ends, among those in which `default` finds no answer for no known cause.
select
    kind,
    coalesce(n_options, 10) as n_options,
    right(rtrim(right(response, 2000), E' \t\r\n'), 120) as tail,
    count(*) as responses
from generations
where row_id in (select row_id from audit_readings where parser = 'default' and cause = 'unknown')
group by all
order by all
