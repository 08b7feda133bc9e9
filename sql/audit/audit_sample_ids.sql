-- One row per generation, with an id that a spreadsheet cannot take for a number or a date. It follows the
-- response, so a label survives the renaming of a run and never lands on text that was generated anew.
create or replace view audit_sample_ids as
select
    row_id,
    'id_' || left(md5(concat_ws(chr(31), dataset, item, arm, variant, seed, response)), 14) as sample_id
from generations
