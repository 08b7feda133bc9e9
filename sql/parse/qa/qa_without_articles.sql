-- Words without a, an and the, unless they are all there is: the answer to "which vitamin?" may be A.
create macro qa_without_articles(words) as
    coalesce(
        nullif(trim(regexp_replace(' ' || words || ' ', ' (?:(?:a|an|the) )+', ' ', 'g')), ''),
        nullif(words, '')
    );
