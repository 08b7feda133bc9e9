-- What a text gives as its answer in words or figures: the line after its last cue, or a later box.
create macro mcq_stated_words(text) as
    case
        when regexp_matches(
            split_part(text, '\boxed', -1), mcq_answer_cue('(?: to th\w+ question)?') || '[\s:*]*(?:[^\s:*(.]|\(.)'
        )
            then regexp_replace(text, '(?s)^.*' || mcq_answer_cue('(?: to th\w+ question)?') || '[\s:*]*', '')
                .regexp_extract('^(?:\\\[\s*)?[^\n]*')
                .regexp_replace('</\w+>.*|",\s*".*', '')
        else mcq_last_box(text)
    end;
