-- One row per generation, with the answer read from it and the choice that the answer stands for.
-- Two choices are the same when their text is: an option's text, whatever letter it stood under.
create or replace view readings as
with spelled as (
    select
        questions.*,
        parsed.rule,
        parsed.correct as verdict,
        coalesce(parsed.conflict, false) as conflict,
        parsed.by_letter,
        case
            when kind <> 'mcq' then nullif(trim(parsed.answer), '')
            when strlen(parsed.answer) = 1 and parsed.answer between 'A' and 'Z' then parsed.answer
            when not parsed.by_letter then option_letter(parsed.answer)
        end as spelling
    from questions
    left join (select * exclude (kind) from parsed) as parsed using (row_id)
),

answered as (
    select
        *,
        if(kind = 'mcq' and not by_letter and ascii(spelling) - 64 > n_options, null, spelling) as answer
    from spelled
)

select
    row_id, run, dataset, item, arm, variant, seed, kind, category, cluster, n_options,
    finish_reason, truncated, order_key, gold, gold_choice, answer,
    if(options is not null and kind = 'mcq', coalesce(options[ascii(answer) - 64], answer), answer) as choice,
    rule, conflict, verdict, by_letter
from answered
