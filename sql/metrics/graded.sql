-- One row per generation, with its verdict. No answer is wrong.
create or replace view graded as
with compared as (
    select
        readings.*,
        math_verdicts.verdict as comparison,
        qa_grades.normal,
        coalesce(
            readings.verdict,
            case
                when kind = 'mcq' and by_letter then answer = gold
                when kind = 'qa' then qa_grades.exact
                else choice = gold_choice or math_verdicts.verdict = 'equal'
            end,
            false
        ) as correct
    from readings
    left join qa_grades using (row_id)
    left join math_verdicts
        on math_verdicts.a = if(kind = 'math', least(choice, gold_choice), null)
        and math_verdicts.b = greatest(choice, gold_choice)
)

select
    row_id, run, dataset, item, arm, variant, seed, kind, category, cluster, n_options,
    gold, answer, correct,
    case
        when correct then 'correct'
        when answer is null then 'unparsed'
        when comparison in ('timeout', 'error') and verdict is null then comparison
        else 'wrong'
    end as status,
    if(answer is not null or verdict is not null, rule, null) as rule,
    conflict,
    truncated,
    finish_reason,
    coalesce(normal, choice) as choice,
    gold_choice,
    verdict is not null as parser_graded,
    order_key
from compared
