-- The share of a mean held by one of the terms that its variance comes from: 1/n for n equal terms, and close
-- to the largest where a few outweigh the rest. The scaling keeps fourth powers within exact_sum's precision.
create macro typical_share(share) as
sqrt(exact_sum(pow(100 * share, 4)) / exact_sum(pow(100 * share, 2))) / 100
