-- One row per run and dataset with rows that do not state their kind.
create or replace table inferred_kinds as
with golds as (
    select run, dataset, gold, bool_or(options is not null) as has_options
    from usable_rows
    where kind is null and gold <> ''
    group by run, dataset, gold
),

evidence as (
    select
        run,
        dataset,
        bool_or(has_options) as has_options,
        count(option_letter(gold)) = count(*) as all_letters,
        min(gold) filter (option_letter(gold) is null) as example
    from golds
    group by run, dataset
)

select
    run,
    dataset,
    if(has_options or all_letters, 'mcq', 'math') as kind,
    case
        when has_options then 'its rows have options'
        when all_letters then 'every gold is a letter'
        else 'it has no options, and golds such as ''' || left(example, 40) || ''' are not letters'
    end as reason
from evidence
