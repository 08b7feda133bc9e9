-- One row per generation, with the answer read from it and the choice that the answer stands for.
-- Two choices are the same when their text is: an option's text, whatever letter it stood under.
create or replace view readings as
with spelled as (
    select
        generations.*,
        parsed.rule,
        parsed.correct as verdict,
        coalesce(parsed.conflict, false) as conflict,
        parsed.by_letter,
        case
            when kind <> 'mcq' then nullif(trim(parsed.answer), '')
            when strlen(parsed.answer) = 1 and parsed.answer between 'A' and 'Z' then parsed.answer
            when not parsed.by_letter then option_letter(parsed.answer)
        end as spelling
    from generations
    left join (select * exclude (kind) from parsed) as parsed using (row_id)
),

answered as (
    select
        *,
        if(kind = 'mcq' and not by_letter and ascii(spelling) - 64 > n_options, null, spelling) as answer
    from spelled
)

select
    row_id, run, dataset, item, arm, variant, seed, kind, category, cluster,
    options, n_options, option_order, aliases, finish_reason,
    answered.gold,
    answered.answer,
    if(kind = 'mcq', coalesce(options[ascii(answered.answer) - 64], answered.answer), answered.answer) as choice,
    case kind
        when 'mcq' then coalesce(options[ascii(answered.gold) - 64], answered.gold)
        when 'math' then coalesce(answer_of_gold.answer, answered.gold)
        else answered.gold
    end as gold_choice,
    rule, conflict, verdict, by_letter
from answered
left join math_golds as answer_of_gold on kind = 'math' and answered.gold = answer_of_gold.gold
