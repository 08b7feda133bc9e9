-- C(part, k) / C(whole, k): the chance that k draws without replacement all fall in the part.
create macro all_drawn_from(part, whole, k) as
if(part < k, 0, exp((lgamma(part + 1) - lgamma(whole + 1)) + (lgamma(whole - k + 1) - lgamma(part - k + 1))))
