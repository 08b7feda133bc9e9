-- The letters that a response uses as options' labels anywhere, rather than as words or variables.
create macro audit_cited_letters(response) as
    list_transform(
        regexp_extract_all(
            response,
            '(?:^|[^\w])[(\[] ?[A-Za-z] ?[)\]]|(?:^|\s)[A-Z]\)|\*\*[A-Z][.:]?\*\*|["“][A-Z]["”]'
            || '|\\(?:boxed|text|textbf)\{[A-Z]\}|(?m:^[ *#-]*[A-Z](?:[.:]|\s*$))'
            || '|(?i:answers?|options?|choices?|letter)(?: is| be)?\W{1,8}[A-Z]\b'
        ),
        lambda citation: upper(regexp_extract(citation, '([A-Za-z])[^A-Za-z]*$', 1))
    )
