-- The place, from 1, of the option under a capital letter, or null if it is past the last one.
-- With unknown options, X is the placeholder of an echoed instruction.
create macro mcq_letter_slot(letter, n_options) as
    case
        when n_options is null and letter = 'X' then null
        when ascii(letter) - 64 between 1 and coalesce(n_options, 26) then ascii(letter) - 64
    end;
