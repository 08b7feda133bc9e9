-- What a text gives as its answer in words or figures: its last box, or the line after its last cue.
create macro mcq_stated_words(text) as
    case
        when contains(text, '\boxed') and regexp_matches(text, mcq_box()) then regexp_extract_all(text, mcq_box())[-1]
        when regexp_matches(text, mcq_answer_cue('(?: to th\w+ question)?') || '[\s:*]*(?:[^\s:*(.]|\(.)')
            then regexp_replace(text, '(?s)^.*' || mcq_answer_cue('(?: to th\w+ question)?') || '[\s:*]*', '')
                .regexp_extract('^(?:\\\[\s*)?[^\n]*')
                .regexp_replace('</\w+>.*|",\s*".*', '')
    end;
