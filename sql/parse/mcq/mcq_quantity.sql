-- Pattern: plain text that is one number and perhaps a unit, each in a group.
create macro mcq_quantity() as
    '^(?:approximately|about|approx|≈)?\+?(-?\d*\.?\d+(?:/\d+)?(?:×10\^-?\d+)?)((?:[a-z%°µμω]|\^circ)(?:[a-z/×]|\^-?\d)*)?$';
