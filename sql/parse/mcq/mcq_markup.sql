-- Pattern: one piece of the space, punctuation, Markdown, LaTeX or HTML that may stand before a label.
create macro mcq_markup() as
    '(?:[\s*_$`"''“‘«(\[{<:【「…→✅👉]|\.\.\.|[-–—>] |\\[(\[ ,;!"n]'
    || '|\\+(?:boxed|fbox|text[a-z]*|math[a-z]+|bf|displaystyle|quad|left|[Ll]arge)|</?(?:b|i|u|p|em|strong|br|code)>)';
