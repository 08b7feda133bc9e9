-- One row per response in `tried` whose answer differs from the one that the session's parser reads.
select row_id, run, dataset, item, arm, variant, seed, gold, readings.answer as answer_before, tried.answer, matched
from tried
join readings using (row_id)
where readings.answer is distinct from tried.answer
order by run, dataset, item, arm, variant, seed
