-- One row per key of `held_out_predictions`, which the fitting code supplies, with $bins bins.
select key, ece, brier, nll
from calibration_figures(held_out_predictions, $bins)
