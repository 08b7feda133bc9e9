-- The complementary error function, to about 1e-7 relative: a series below 4, an asymptotic one above.
create macro erfc(x) as
if(
    abs(x) < 4,
    1 - sign(x) * exp(-x * x) * list_sum(list_transform(
        range(70), lambda n: pow(abs(x), 2 * n + 1) / exp(lgamma(n + 1.5))
    )),
    if(x < 0, 2, 0) + sign(x) * exp(-x * x) / pi() * list_sum(list_transform(
        range(14), lambda n: pow(-1, n) * exp(lgamma(n + 0.5)) / pow(abs(x), 2 * n + 1)
    ))
)
