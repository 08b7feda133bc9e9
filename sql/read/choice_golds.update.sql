-- Rewrites a multiple-choice gold as a capital letter, where it is another spelling of one or an
-- option's text. A number that could also be an option's position is left for row_faults to refuse.
update staged_rows
set gold = coalesce(
    option_letter(gold),
    case
        when regexp_full_match(gold, '\d+') and try_cast(gold as integer) <= len(options) then null
        else chr(64 + list_position(options, gold))
    end,
    gold
)
where kind = 'mcq' and not (strlen(gold) = 1 and gold between 'A' and 'Z')
