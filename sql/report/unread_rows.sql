-- One row per response in which the parser found no answer, with its cause, and whether it found none in any of
-- the run's responses to that item. Where the source gave verdicts and no answers, nothing was there to find.
create or replace view unread_rows as
with marked as (
    select
        row_id, run, dataset, item,
        count(answer) over (partition by run, dataset, item) = 0 as never_parsed,
        bool_or(parser_graded) over whole and count(answer) over whole = 0 as verdicts_alone
    from graded
    window whole as (partition by run, dataset)
)

select row_id, run, dataset, item, cause, ending, never_parsed
from marked
join unparsed_rows using (row_id)
where not verdicts_alone
