-- Whether two plain texts give the same number, in units that do not differ: one may leave the unit
-- out, or spell out what the other abbreviates ("L" and "liters").
create macro mcq_same_quantity(a, b) as
    a.number <> '' and a.number = b.number
    and not regexp_matches(a.unit || ' ' || b.unit, 'illion|thousand|hundred|\b(?:pi|sqrt|or|and|to|[ixyn]\b)')
    and (
        a.unit = '' or b.unit = '' or a.unit = b.unit
        or (
            starts_with(greatest(a.unit, b.unit), least(a.unit, b.unit))
            and regexp_matches(
                greatest(a.unit, b.unit), '^(?:sec|gram|met[er]|lit[er]|joule|volt|watt|newton|hour|inch|kelvin|amp)[a-z]*$'
            )
        )
    );
