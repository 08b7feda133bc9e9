-- The place, from 1, of the option that a label names, or null. `option_labels` are the prompt's own,
-- if they were not letters. With unknown options, a small letter past j is a variable.
create macro mcq_slot(label, option_labels, n_options) as
    case
        when list_contains(option_labels, upper(label)) then list_position(option_labels, upper(label))
        when list_contains(option_labels, lower(label)) then list_position(option_labels, lower(label))
        when strlen(label) = 1 and (n_options is not null or label <= 'j') then mcq_letter_slot(upper(label), n_options)
    end;
