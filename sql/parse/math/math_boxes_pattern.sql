-- A pattern for a box, or for several that form one list: `\boxed{2}$ and $x = \boxed{3}`.
create macro math_boxes_pattern() as
    math_box_pattern()
    || '(?:(?:[ $]|\\[() ,;]|\\quad)*(?:,|(?:, *)?(?:and|or|\\text\{ *(?:and|or) *\}))'
    || '(?:[ $]|\\[() ,;]|\\quad)*(?:[a-zA-Z](?:_\d)? *= *)?' || math_box_pattern() || ')*';
