-- Rewrites a multiple-choice gold as a capital letter, where it is another spelling of one, an option's
-- text, or both (`B. Paris`). One that could mean two options is left for row_faults to refuse: a number
-- that could be a position, or a small letter that is also the text of another option.
update staged_rows
set gold = resolved.letter
from (
    with written as (
        select
            rowid as row_id,
            gold,
            options,
            option_letter(gold) as as_letter,
            chr(64 + list_position(options, gold)) as as_text,
            list_filter(options, lambda text: lower(text) = lower(gold)) as in_any_case,
            regexp_extract(gold, '^\(?([A-Za-z])[.):]\s*(.+)$', ['label', 'text']) as labelled
        from staged_rows
        where kind = 'mcq' and not (strlen(gold) = 1 and gold between 'A' and 'Z')
    )

    select
        row_id,
        case
            when as_letter <> as_text then null
            when as_letter is not null then as_letter
            when regexp_full_match(gold, '\d+') and try_cast(gold as integer) <= len(options) then null
            when as_text is not null then as_text
            when len(in_any_case) = 1 then chr(64 + list_position(options, in_any_case[1]))
            when labelled.label <> '' and options[ascii(upper(labelled.label)) - 64] = labelled.text
                then upper(labelled.label)
        end as letter
    from written
) as resolved
where staged_rows.rowid = resolved.row_id and resolved.letter is not null
