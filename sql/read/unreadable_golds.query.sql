-- One row per run and dataset in which most golds are odd, and hardly an answer matched those.
select run, dataset, mode(looks_like order by looks_like) as looks_like, min(odd_golds.gold) as example
from graded
left join odd_golds using (kind, gold)
where not parser_graded
group by run, dataset
having 2 * count(looks_like) > count(*) and 10 * count(looks_like) filter (correct) < count(looks_like)
order by run, dataset
