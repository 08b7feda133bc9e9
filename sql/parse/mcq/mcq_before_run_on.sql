-- The text up to the first run-on that follows an answer, be it a letter, a value or "not listed".
create macro mcq_before_run_on(text) as
    coalesce(
        nullif(
            regexp_replace(
                regexp_extract(
                    text,
                    '(?s)^(?:[\s*(]*[A-Z](?:[.):*]|(?m:$))'
                    || '|.*?(?:(?i:answer)\W* is:?\s+\S|(?i:answer)\W*:\W*[A-Z]\b|\\boxed|\b(?:is|to|option) \([A-Z]\)))'
                    || '.*?' || mcq_run_on()
                ),
                mcq_run_on() || '$',
                ''
            ),
            ''
        ),
        text
    );
