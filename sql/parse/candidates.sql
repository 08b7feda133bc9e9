-- One row per candidate: a place in a response where a rule of the `default` parser matched.
--
-- A kind of question (mcq, math or qa) takes part by supplying three things, each named after it.
--
-- KIND_rules, a view with one row per rule, the rule that takes precedence first:
--     name      what `graded.rule` shows
--     strength  'firm' if only another firm candidate can displace it, 'weak' if any later one can,
--               'fallback' if it is tried only where nothing else is found
--     patterns  a list of RE2 patterns, one for each phrasing
--     reads     a map from a whole response to the answer that this rule must read in it
--     ignores   a list of responses in which this rule must read nothing
--
-- KIND_vetoes, a view with one row per reason to set a candidate aside: at least its `name` and `meaning`.
-- The reasons in shared_vetoes.sql need no row.
--
-- KIND_candidates(source), a table macro over a relation with the columns of `generations`:
--     row_id
--     start, stop  the match is response[start:stop], in characters from 0, as Python slices it
--     rule         a rule's name
--     answer       what the candidate would give, or null
--     veto         why it was set aside, or null. One with no veto that did not win was outranked.
--     won          true for the one candidate, if any, that gives the parser's answer
--
-- It need only look at the response's own text: explained.sql runs it on the rest. No CTE may be called `candidates`.
create or replace view candidates as
with every_row as (from generations)
from explained(every_row)
