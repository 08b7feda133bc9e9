-- The place of the longest option whose words stand in a lower-case text, or null. Values do not count:
-- a response repeats the figures that it was given.
create macro mcq_longest_named(lower_text, lower_options) as
    -list_max(list_transform(
        lower_options,
        lambda option, slot: case
            when not contains(lower_text, option) then null
            when regexp_matches(option, '^[^\d=]*[a-z]{3}') then [strlen(option), -slot]
        end
    ))[2];
