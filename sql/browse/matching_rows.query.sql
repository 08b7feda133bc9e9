-- One row: how many generations pass the filter, and the ids of the first $count. A null filter passes all.
select count(*) as total, coalesce(arg_min(row_id, place, $count), []) as row_ids
from listed_rows
where coalesce(run = $run, $run is null)
    and coalesce(dataset = $dataset, $dataset is null)
    and coalesce(arm = $arm, $arm is null)
    and coalesce(variant = $variant, $variant is null)
    and coalesce(seed = $seed, $seed is null)
    and coalesce(item = $item, $item is null)
    and coalesce(category = $category, $category is null)
    and coalesce(rule = $rule, $rule is null)
    and coalesce(status = $status or ($status = 'truncated' and truncated) or ($status = 'conflict' and conflict), $status is null)
    and (unstable or not $unstable)
    and (changed or not $changed)
    and ($text is null or row_id in (
        select row_id
        from generations
        where $text is not null and (regexp_matches(response, $text, 'il') or regexp_matches(question, $text, 'il'))
    ))
