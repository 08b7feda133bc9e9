-- The answers that an item accepts. A gold that is empty, or says so in words, marks a question that has none.
create macro qa_accepted(gold, aliases) as
    list_concat(
        list_filter(list_prepend(gold, coalesce(aliases, [])), lambda other: trim(other) <> ''),
        if(trim(gold) = '' or regexp_matches(gold, qa_abstention()), ['unanswerable'], [])
    );
