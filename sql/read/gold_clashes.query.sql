-- At most one row: an id that the rows ask for, and that --gold lists with different golds.
select item, gold_row as first_id, last_row as last_id from joined_golds where clashes order by gold_row limit 1
