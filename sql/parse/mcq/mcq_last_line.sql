-- Pattern: a label that is the whole last sentence of the response, or that heads a last line in bold.
create macro mcq_last_line() as
    '(?:(?:\n|[.!?] |\b(?:[Ss]o|[Tt]hus|[Tt]herefore|[Hh]ence),? )[ *#$(\[]*(?:[Oo]ption '
    || '|[Cc]hoice )?[*(]*[A-Z][*$)\].]*|\n *\*\*(?:Option )?\(?[A-Z][.):][^\n]*\*\*\.?)\s*$';
