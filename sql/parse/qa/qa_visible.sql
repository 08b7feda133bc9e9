-- A response without its thinking, its special tokens, or any further question that the model made up.
create macro qa_visible(response) as
    without_thinking(response, null)
        .regexp_replace('(?s)(?:<\|(?:im_end|eot_id|endoftext|end|return)\|>|</s>|<end_of_turn>).*', '')
        .regexp_replace('<\|[^|<>]*\|>', '', 'g')
        .regexp_replace('(?s)(\S)\s*\n[ \t*#]*(?:Q|Question|Passage|User|Human)[ \d*]*:.*', '\1');
