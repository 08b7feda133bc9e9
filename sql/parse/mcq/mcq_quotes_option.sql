-- Whether the text after a label goes on with the start of that option's own text, as in "A Madrid".
create macro mcq_quotes_option(trail, option) as
    coalesce(option <> '' and starts_with(lower(ltrim(left(trail, 40), ' ).:,*')), lower(left(option, 20))), false);
