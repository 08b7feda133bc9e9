-- One row per pattern that the user adds to the `default` parser.
create or replace table added_rules (pattern varchar)
