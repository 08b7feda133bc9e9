-- One row per generation, with its id in a file of labels.
create or replace view audit_sample_ids as
select row_id, sample_id_of(dataset, item, arm, variant, seed, response) as sample_id from generations
