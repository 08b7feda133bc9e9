-- One row per run, dataset, method and item: a signal that should be higher where the answer is an error.
create or replace table error_signals as
select run, dataset, method, item, members, signal, is_error from prediction_variances
union all
select run, dataset, 'disagreement', item, null, signal, is_error from arm_disagreements
