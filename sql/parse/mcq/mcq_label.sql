-- Pattern: anything that can be a label: a letter, a Roman numeral or a small number.
create macro mcq_label() as '(?:[IVX]{2,5}|[ivx]{2,5}|[A-Za-z]|\d\d?)';
