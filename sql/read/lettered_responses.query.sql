-- One row per run and dataset of short answers in which most responses pick a letter, though the gold is none.
select run, dataset
from usable_rows
where kind = 'qa' and gold is not null
group by run, dataset
having 2 * count(*) filter (
    picks_a_letter(response) and option_letter(gold) is null
    and not starts_with(ltrim(response), 'A:')  -- which may open a reply to "Q:"
) > count(*)
order by run, dataset
