-- The place of the one option that a wording names: by its exact text, by its plain text, or else by
-- its quantity. A near miss is not a match.
create macro mcq_named_slot(wording, plain_wording, quantity, options, plain_options) as
    case
        when plain_wording = '' then null
        when list_contains(options, rtrim(wording, '. ')) then list_position(options, rtrim(wording, '. '))
        when list_contains(plain_options, plain_wording)
            then mcq_only_match(options, list_transform(plain_options, lambda option: option is not distinct from plain_wording))
        when quantity.number <> '' then mcq_only_match(
            options,
            list_transform(plain_options, lambda option: case
                when contains(option, quantity.number)
                    then mcq_same_quantity(quantity, regexp_extract(option, mcq_quantity(), ['number', 'unit']))
                else false
            end)
        )
    end;
