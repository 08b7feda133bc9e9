-- The response up to its first simple ending, think tag, run-on or candidate, that included.
-- Empty if it has none.
create macro mcq_up_to_first_event(response) as
    regexp_extract(
        response,
        '^(?s:.*?)(?:' || concat_ws(
            '|',
            '(?:answer is:?\s*(?:\\[(\[]|\$+)\s*)?' || mcq_simple_ending(),
            mcq_think_start(),
            mcq_think_end(),
            mcq_run_on(),
            mcq_candidate('[A-Za-z]')
        ) || ')'
    );
