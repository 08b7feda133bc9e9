-- One row per run and dataset in which a server's content filter left rows without a response.
select run, dataset, count(*) as blocked, count(distinct item) as items, min(item) as example
from generations
where finish_reason = 'content_filter' and response is null
group by run, dataset
order by run, dataset
