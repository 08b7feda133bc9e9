-- One row: the values that each filter can take.
select coalesce(list_sort(list(distinct columns(['run', 'dataset', 'arm', 'category', 'rule']))), []) from listed_rows
