-- The one letter that a finished text cites, as "(B)" or "option B", else null.
create macro mcq_cited_label(text) as
    case
        when regexp_matches(text, '[.)][*"]*\s*(?:The answer is[ (.]*)?$') then nullif(
            regexp_extract(
                array_to_string(list_distinct(list_transform(
                    regexp_extract_all(text, '[\s*"]\([A-Z]\)|\b[Oo]ptions? \(?[A-Z]\b'), lambda citation: rtrim(citation, ')')[-1]
                )), ''),
                '^.$'
            ),
            ''
        )
    end;
