-- One row per staged row that cannot be graded, with the reason.
create or replace view row_faults as
with judged as (
    select
        logged.rowid as row_id,
        case
            when logged.gold is null and logged.logged_correct is null and logged.kind is not null
                then 'it has neither a gold nor a verdict'
            when logged.gold is null and logged.logged_correct is null and listed.item is null
                then 'item ''' || logged.item || ''' of ''' || logged.dataset || ''' is not in items.jsonl'
            when logged.kind not in ('mcq', 'math', 'qa')
                then 'kind ''' || left(logged.kind, 40) || ''' is not mcq, math or qa'
            when logged.gold = '' and logged.kind is distinct from 'qa'
                then 'gold is empty'
            when logged.kind = 'mcq' and not (strlen(logged.gold) = 1 and logged.gold between 'A' and 'Z')
                then 'gold ''' || left(logged.gold, 40) || ''' does not name one option. Write its capital letter'
                    || if(
                        regexp_full_match(logged.gold, '[\d.]+'),
                        '; a number is never guessed at. Say how it counts, with --map gold=from0:FIELD or from1:FIELD',
                        ''
                    )
            when len(logged.options) > 26
                then 'it has more than 26 options'
            when logged.kind = 'mcq' and ascii(logged.gold) - 64 > len(logged.options)
                then 'gold ' || logged.gold || ' is past the last of ' || len(logged.options) || ' options'
            when list_sort(logged.option_order) <> range(len(coalesce(logged.options, listed.options)))
                then 'option_order is not an order of the item''s options'
            when len(logged.option_logprobs) <> len(coalesce(logged.options, listed.options))
                then 'option_logprobs does not hold one value for each option'
            when len(logged.option_lengths) <> len(logged.option_logprobs)
                then 'option_lengths does not hold one value for each option'
            when logged.confidence not between 0 and 1
                then 'confidence ' || logged.confidence || ' is not between 0 and 1'
        end as fault
    from staged_rows as logged
    left join staged_items as listed using (run, dataset, item)
)

select row_id, fault
from judged
where fault is not null
