-- One row per run and member of its ensemble, itself included. Empty until ensembles are named.
create table ensemble_members (run varchar, member varchar)
