-- The place of the one option that `is_match` marks, or null. Options with identical text are one option.
create macro mcq_only_match(options, is_match) as
    case
        when len(list_distinct(list_where(options, is_match))) = 1 then list_position(is_match, true)
    end;
