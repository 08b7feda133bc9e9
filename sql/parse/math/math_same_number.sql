-- Whether two results of math_number are equal, exactly. Null if either is null, or if
-- cross-multiplying could overflow 128 bits.
create macro math_same_number(x, y) as
    case
        when x is null or y is null then null
        when x['numerator'] = '' or y['numerator'] = '' then x['numerator'] = y['numerator']
        when x['negative'] != y['negative'] then false
        when x['denominator'] = y['denominator'] then x['numerator'] = y['numerator']
        when x['is_decimal'] and y['is_decimal'] then false
        when greatest(length(x['numerator'] || y['denominator']), length(y['numerator'] || x['denominator'])) <= 38
            then x['numerator']::hugeint * y['denominator']::hugeint
                = y['numerator']::hugeint * x['denominator']::hugeint
    end;
