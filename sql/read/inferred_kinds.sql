-- One row per run and dataset with rows that do not state their kind.
create or replace table inferred_kinds as
with golds as (
    select run, dataset, gold, bool_or(options is not null) as has_options, count(*) as rows
    from usable_rows
    where kind is null and gold <> ''
    group by run, dataset, gold
),

evidence as (
    select
        run,
        dataset,
        bool_or(has_options) as has_options,
        coalesce(sum(rows) filter (option_letter(gold) is null), 0) as others,
        2 * others < sum(rows) as mostly_letters,
        min(gold) filter (option_letter(gold) is null) as example
    from golds
    group by run, dataset
)

select
    run,
    dataset,
    if(has_options or mostly_letters, 'mcq', 'math') as kind,
    mostly_letters and others > 0 and not has_options as is_mixed,
    case
        when has_options then 'its rows have options'
        when others = 0 then 'every gold is a letter'
        when mostly_letters then 'most golds are letters. The other ' || others || ', such as ''' || left(example, 40)
            || ''', count as math if they are numbers, and otherwise as qa'
        else 'it has no options, and golds such as ''' || left(example, 40) || ''' are not letters'
    end as reason
from evidence
