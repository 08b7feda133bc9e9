-- As avg, and the same in any order of rows.
create macro exact_mean(term) as
exact_sum(term) / count(term)
