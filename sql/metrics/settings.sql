-- One row: how results are grouped and averaged. A null average is the usual one for each dataset.
create or replace table settings (by_category boolean, average varchar)
