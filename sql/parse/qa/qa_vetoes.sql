-- One row per reason, beside the shared ones, to set a short answer aside, with a response that shows it.
create or replace view qa_vetoes as
from (values
    ('blank', 'It is empty.', 'The answer is:'),
    ('remark', 'It only remarks on an answer.', 'Paris. I hope this answer is helpful.'),
    ('denied', 'It says what the answer is not.', 'The answer is not Rome.')
) as vetoes(name, meaning, example)
