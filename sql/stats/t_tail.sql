-- The two-sided p-value of Student's t, by Wallace's (1959) transformation to a normal variable.
-- Below five degrees of freedom it errs on the high side.
create macro t_tail(t, freedom) as
erfc((8 * freedom + 1) / (8 * freedom + 3) * sqrt(freedom * ln(1 + t * t / freedom) / 2))
