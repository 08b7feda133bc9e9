-- One row per run and member of its ensemble, itself included. Empty until ensembles are named.
create or replace table ensemble_members (run varchar, member varchar)
