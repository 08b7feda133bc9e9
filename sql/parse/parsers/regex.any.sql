-- One row per response that the user's pattern matches. The last match counts; the answer is its
-- first group, or all of it if the pattern has no group.
-- version: 1
select
    row_id,
    regexp_extract_all(response, getvariable('pattern'), getvariable('pattern_group'))[-1] as answer,
    'regex' as rule,
    regexp_extract_all(response, getvariable('pattern'))[-1] as matched
from responses
