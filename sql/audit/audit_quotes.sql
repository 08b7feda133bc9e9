-- Whether a response holds a text as whole words, or as it stands where it has no words.
create macro audit_quotes(response, text) as
    coalesce(
        if(audit_words(text) = ' ', text <> '' and contains(response, text), contains(audit_words(response), audit_words(text))),
        false
    )
