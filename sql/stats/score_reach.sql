-- How far one end of a score interval lies from the estimate: the distance d at which d = critical * error,
-- where the squared error that a true value so far away would have is variance + slope * d - curve * d * d.
create macro score_reach(critical, variance, slope, curve) as
(slope / 2 + sqrt(slope * slope / 4 + greatest(0, variance) * (curve + pow(critical, -2)))) / (curve + pow(critical, -2))
