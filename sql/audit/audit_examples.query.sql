-- Two rows, one a parser, for each of $1 examples of every way in which two parsers disagree on a run and
-- dataset: the first two that ever do. Examples that move the score come first.
with of_first_pair as (
    select row_id, run, dataset, first_place, second_place, difference, change
    from audit_disagreements
    qualify rank() over (partition by run, dataset order by first_place, second_place) = 1
),

chosen as (
    select row_id, first_place, second_place, difference, row_number() over (
        partition by run, dataset, difference order by change = 0, md5(row_id::varchar)
    ) as rank
    from of_first_pair
    qualify rank <= $1
)

select
    generations.run, generations.dataset, item, arm, variant, seed, difference, gold,
    parser, answer, correct, rule, matched,
    case when answer is not null then baseless.row_id is null end as supported,
    response
from chosen
join audit_readings using (row_id)
join generations using (row_id)
left join audit_unsupported as baseless using (parser, row_id)
where place in (first_place, second_place)
order by generations.run, generations.dataset, difference, rank, place
