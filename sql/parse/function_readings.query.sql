-- One row per response for which a Python function `returned` something, with the answer that it stands for.
-- For a choice that is a label or an option's exact text. Elsewhere a word such as `[invalid]`, which the response
-- does not hold, marks a failure: as an answer, it would make two failures agree.
select
    row_id,
    function_answers.answer as returned,
    case
        when kind = 'mcq' then chr(64 + coalesce(
            mcq_slot(coalesce(option_letter(returned), returned), option_labels, n_options), list_position(options, returned)
        )::integer)
        when contains(lower(response), lower(returned)) then returned
        when not regexp_full_match(
            returned, '(?i)\W*(?:invalid(?:.?answer)?|no.?answer(?:.found)?|not.found|placeholder|n/a|nan|none|null|unknown|error)\W*'
        ) then returned
    end as answer,
    coalesce(rule, 'function') as rule,
    coalesce(matched, returned) as matched,
    conflict
from function_answers
join responses using (row_id)
