-- The response up to its first simple ending, or to the first thing that needs the full reading, that
-- included. Empty if it has neither. RE2's state cache overflows if the pattern tells many characters
-- apart, so here all those of other scripts look alike, and any one of them calls for the full reading.
create macro mcq_up_to_first_event(response) as
    regexp_extract(
        response,
        '^(?s:.*?)(?:' || concat_ws(
            '|',
            '(?:(?:answer |\b)is:?\s*(?:\\[(\[]|\$+)\s*)?'
                || regexp_replace(mcq_simple_ending(), mcq_other_script(), replace(mcq_other_script(), '\', '\\'), 'g'),
            regexp_replace(
                concat_ws('|', thinking_start_pattern(), thinking_end_pattern(), mcq_run_on(), mcq_candidate('[A-Za-z]')),
                mcq_other_script(),
                chr(1),
                'g'
            ),
            mcq_other_script(),
            wide_pattern()
        ) || ')'
    );
