-- The answer within a line: without a sentence of comment after it, markup around it, or a full stop.
-- A line that ends on its only bold phrase gives that phrase, and so does one that starts inside it.
create macro qa_trimmed(line) as
    nullif(
        line
            .regexp_replace(
                '(\pL\p{Ll}{2}|\d|[*")”])[.!]\s+(?:It|This|That|These|He|She|They|There|The|His|Her|Its|However|I)\s.*', '\1'
            )
            .regexp_replace('^[^*]*\*\*([^*]+)\*\*[.\s]*$', '\1')
            .regexp_replace('^([^*]*[^*:\s])\*\*[,;.]? [^*]*$', '\1')
            .regexp_replace('\\(?:text|textbf|mathrm)\{([^{}]*)\}', '\1', 'g')
            .regexp_replace('^(?:[\s\pZ*_`"“]|[-#>•]+\s)+|[\s\pZ*_`"”.]+$', '', 'g'),
        ''
    );
