-- One row per key of `held_out_predictions`, which the fitting code supplies, with $bins bins.
with predictions as (
    select key, confidence, correct from held_out_predictions
)

select key, ece, brier, nll
from calibration_figures(predictions, $bins)
