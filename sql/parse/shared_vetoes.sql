-- One row per reason to set a candidate aside that every kind of question shares. See ignored_text.sql.
create or replace view shared_vetoes as
from (values
    ('thinking', 'It is part of the model''s thinking.'),
    ('run_on', 'The model had finished, and went on to something else.'),
    ('replay', 'It repeats the answer to one of the prompt''s examples.'),
    ('supposed', 'It is supposed, doubted, or given as an example or a mistake.'),
    ('quoted', 'It is somebody else''s answer.'),
    ('doubted', 'The model turned on it, and was cut off before it settled.'),
    ('echoed', 'It only repeats the instruction.'),
    ('hedged', 'Another answer is offered beside it.'),
    ('outranked', 'A later or firmer candidate takes precedence.'),
    ('agrees', 'It gives the same answer as the candidate that won.')
) as vetoes(name, meaning)
