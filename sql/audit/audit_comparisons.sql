-- One row per run, dataset and pair of parsers. Gains and losses are the second's.
create or replace view audit_comparisons as
with parsers as (
    select distinct run, dataset, parser, place from audit_readings
),

pairs as (
    select run, dataset, one.parser as first, other.parser as second, one.place as first_place, other.place as second_place
    from parsers as one
    join parsers as other using (run, dataset)
    where one.place < other.place
)

select
    run,
    dataset,
    first,
    second,
    count(*) filter (difference = 'only_first') as only_first,
    count(*) filter (difference = 'only_first' and first_unsupported) as only_first_unsupported,
    count(*) filter (difference = 'only_second') as only_second,
    count(*) filter (difference = 'only_second' and second_unsupported) as only_second_unsupported,
    count(*) filter (difference = 'answer') as different_answers,
    count(*) filter (difference = 'verdict') as different_verdicts,
    count(*) filter (change > 0) as gains,
    count(*) filter (change < 0) as losses
from pairs
left join audit_disagreements using (run, dataset, first, second, first_place, second_place)
group by run, dataset, first, second, first_place, second_place
order by run, dataset, first_place, second_place
