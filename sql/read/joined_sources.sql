-- One row per source whose rows take their golds from --gold.
create or replace table joined_sources (source_id integer)
