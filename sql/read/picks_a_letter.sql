-- Whether a response opens or ends with an option's letter. It is only a sign of multiple choice, and grades nothing.
create macro picks_a_letter(response) as
regexp_matches(left(response, 20), '^\W*[A-J]([).:]|\W*$)')
    or regexp_matches(right(response, 40), '(?i:answer)( is)?\W+[A-J]\b\W*$')
