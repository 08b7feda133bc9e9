-- One answer without its working, name and unit: enough to tell a restatement from a change of mind.
create macro math_gist(answer) as
    math_compact(
        answer
            .regexp_replace('^[^,]*=\s*', '')
            .regexp_replace('(\d|\})(?:\^\{?\\circ\}?|°|\\?%|(?:\s|\\[ ,;])*\\text\{[^{}]*\}| [a-z]{2}[a-z ]*)$', '\1')
    );
