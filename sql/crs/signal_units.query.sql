-- One row per run, dataset and method, with a list entry for each item, by rising signal: what resampling needs.
select
    run,
    dataset,
    method,
    list(unit order by signal, item) as unit,
    list(signal order by signal, item) as signal,
    list(is_error order by signal, item) as is_error
from error_signals
join item_units using (dataset, item)
where method <> 'disagreement'
group by run, dataset, method
