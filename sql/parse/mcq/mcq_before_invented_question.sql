-- The text up to a question with options that the model made up without answering the real one.
-- A question that follows a mere preamble, or that begins like the real one, is only restated.
create macro mcq_before_invented_question(text, question) as
    case
        when not contains(text, 'Question:') then text
        when not regexp_matches(text, '(?s)\nQuestion:.*\n\(?A[.):] .*\n\(?B[.):] ') then text
        when regexp_matches(
            split_part(text, chr(10) || 'Question:', 1),
            '(?i)^\s*$|:\W*$|^\W*(?:sure|okay|ok|certainly|let.s|let me|here|to (?:answer|solve)|i.ll|i will)\b[^.\n]*\W*$'
        ) then text
        when starts_with(trim(split_part(text, chr(10) || 'Question:', 2), ' ' || chr(10)), left(trim(question), 60)) then text
        else split_part(text, chr(10) || 'Question:', 1)
    end;
