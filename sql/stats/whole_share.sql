-- The weighted sum of a number or a truth, to 12 places; null unless every row has one.
create macro whole_share(weight, term) as
if(count(term) = count(*), round(exact_sum(weight * term::double), 12), null)
