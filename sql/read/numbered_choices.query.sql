-- One row per run and dataset that was taken for math, though every gold is a digit and most responses pick a letter.
select run, dataset
from usable_rows
semi join (select run, dataset from inferred_kinds where kind = 'math') using (run, dataset)
where kind is null
group by run, dataset
having bool_and(regexp_full_match(gold, '\d(\.0)?')) and 2 * count(*) filter (
    if(strlen(gold) < 4, picks_a_letter(response), false)
) > count(*)
order by run, dataset
