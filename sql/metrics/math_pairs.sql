-- One row per unordered pair of different math texts whose equality a figure depends on:
-- an answer and its gold, or two answers to one item in one arm. Two runs that are compared pool their answers.
create or replace table math_pairs as
with answers as (
    select distinct if((select count(*) from chosen_runs) = 2, '', run) as run, dataset, arm, item, choice, gold_choice
    from readings
    where kind = 'math' and choice is not null
)

select least(choice, gold_choice) as a, greatest(choice, gold_choice) as b
from answers
where choice <> gold_choice

union

select one.choice, other.choice
from answers as one
join answers as other using (run, dataset, arm, item)
where one.choice < other.choice
