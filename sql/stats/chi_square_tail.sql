-- P(X >= q) for chi-square X with a whole number of degrees of freedom; q must be positive.
create macro chi_square_tail(q, freedom) as
least(1,
    if(freedom % 2 = 1, erfc(sqrt(q / 2)), 0)
    + coalesce(list_sum(list_transform(
        range(1, freedom // 2 + 1),
        lambda step: exp((freedom / 2 - step) * ln(q / 2) - q / 2 - lgamma(freedom / 2 - step + 1))
    )), 0)
)
