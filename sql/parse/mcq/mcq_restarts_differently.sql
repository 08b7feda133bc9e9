-- Whether the bare restarts in a simple ending name another option than its statement did.
create macro mcq_restarts_differently(ending, letter, n_options) as
    case
        when not contains(ending, 'The answer is ') then false
        else list_bool_or(list_transform(
            regexp_extract_all(ending, '[A-Z][).]'),
            lambda other: not starts_with(other, letter) and mcq_letter_slot(other, n_options) is not null
        ))
    end;
