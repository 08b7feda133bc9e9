-- The place of the one option that plain wording names: by its whole text, or else by its quantity.
-- A near miss is not a match.
create macro mcq_named_slot(wording, plain_options, options) as
    case
        when plain_options is null or wording = '' then null
        when list_contains(plain_options, wording)
            then mcq_only_match(options, list_transform(plain_options, lambda option: option is not distinct from wording))
        when regexp_matches(wording, mcq_quantity()) then mcq_only_match(
            options,
            list_transform(plain_options, lambda option: case
                when contains(option, regexp_extract(wording, '[\d.]+')) then mcq_same_quantity(
                    regexp_extract(wording, mcq_quantity(), ['number', 'unit']), regexp_extract(option, mcq_quantity(), ['number', 'unit'])
                )
                else false
            end)
        )
    end;
