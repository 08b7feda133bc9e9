-- A generation's id in a file of labels, which a spreadsheet cannot take for a number or a date. It follows the
-- response, so a label survives the renaming of a run and never lands on text that was generated anew.
create macro sample_id_of(dataset, item, arm, variant, seed, response) as
    'id_' || left(md5(concat_ws(chr(31), dataset, item, arm, variant, seed, response)), 14)
