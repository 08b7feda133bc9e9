-- A sum that is the same in any order of rows, as a sum of floats is not: it adds whole multiples of 2^-88.
-- The total must stay below 5e11. Plain `sum` is as good for whole numbers and halves.
create macro exact_sum(term) as
sum((term * pow(2, 88))::hugeint)::double / pow(2, 88)
