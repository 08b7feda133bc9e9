-- One row per dataset, item and fault in it, over all runs.
create or replace view audit_faults as
with refused_golds as (
    select
        dataset,
        item,
        if(contains(fault, ' is past the last of '), 'gold_out_of_range', 'gold_unparseable') as fault,
        audit_bad_golds.fault as detail
    from audit_bad_golds
),

unreadable_golds as (
    select answer
    from audit_gold_pairs
    join audit_gold_verdicts using (a, b)
    where verdict in ('error', 'timeout') or len(regexp_extract_all(answer, '(?:^| )[a-z]{2,}\b')) >= 8
),

math_faults as (
    select dataset, item, 'gold_unparseable' as fault, 'gold is not a math answer: ' || left(gold, 80) as detail
    from (select distinct dataset, item, gold from generations where kind = 'math')
    join math_golds using (gold)
    where answer is null or answer in (select answer from unreadable_golds)
),

option_sets as (
    select distinct dataset, item, list_sort(options) as options, options[ascii(gold) - 64] as gold_option
    from generations
    where kind = 'mcq' and options is not null
),

listed_options as (
    select dataset, item, gold_option, n_options, option, count(*) as times
    from (select *, len(options)::integer as n_options, unnest(options) as option from option_sets)
    group by dataset, item, options, gold_option, n_options, option
),

duplicates as (
    select
        dataset,
        item,
        'duplicate_options' as fault,
        times || ' times' || if(option = gold_option, ', and gold: ', ': ') || left(option, 80) as detail
    from listed_options
    where times > 1
),

pointers as (
    select dataset, item, 'order_dependent_option' as fault, left(option, 120) as detail
    from listed_options
    where audit_points_at_options(option, n_options)
),

first_readings as (
    select row_id, run, dataset, choice, status
    from audit_readings
    where place is not null and not verdict_only
    qualify place = min(place) over (partition by row_id)
),

-- Runs that differ in an item's gold, as revisions of a dataset do, are counted apart.
votes as (
    select
        dataset,
        item,
        gold_choice,
        choice,
        bool_and(status = 'wrong') as is_wrong,
        count(*) as agreeing,
        count(distinct run) as runs,
        sum(count(*)) over (partition by dataset, item, gold_choice) as answers
    from first_readings
    join (select row_id, item, gold_choice from graded) using (row_id)
    where choice is not null
    group by dataset, item, gold_choice, choice
),

consensus as (
    select
        dataset,
        item,
        'consensus_against_gold' as fault,
        format(
            '{} of {} answers, from {} run{}, are "{}"; gold is "{}"',
            agreeing, answers::bigint, runs, if(runs = 1, '', 's'), left(choice, 80), left(gold_choice, 80)
        ) as detail,
        runs * 1e6 + agreeing as weight
    from votes
    where is_wrong and choice <> gold_choice and answers >= 5 and agreeing >= 0.9 * answers
),

found as (
    from refused_golds
    union all by name from math_faults
    union all by name from duplicates
    union all by name from pointers
    union all by name from consensus
)

select dataset, item, fault, arg_max(detail, (coalesce(weight, 0), detail)) as detail
from found
group by dataset, item, fault
order by dataset, fault, max(weight) desc, try_cast(item as bigint), item
