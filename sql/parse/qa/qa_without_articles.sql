-- Words without a, an and the, unless they are all there is: the answer to "which vitamin?" may be A.
create macro qa_without_articles(words) as
    coalesce(
        nullif(array_to_string(list_filter(string_split(words, ' '), lambda word: word not in ('a', 'an', 'the')), ' '), ''),
        nullif(words, '')
    );
