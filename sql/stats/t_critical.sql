-- The 97.5% point of Student's t. Exact at 1 and 2 degrees of freedom and interpolated between; from 3,
-- the Cornish-Fisher expansion (Abramowitz and Stegun 26.7.5), which is within 0.2%.
create macro t_critical(freedom) as
case
    when freedom < 2 then 12.7062 * pow(4.30265 / 12.7062, greatest(freedom, 1) - 1)
    when freedom < 3 then 4.30265 * pow(3.18245 / 4.30265, freedom - 2)
    else 1.959964 + (2.372271 + (2.822499 + (2.555850 + 1.589534 / freedom) / freedom) / freedom) / freedom
end
