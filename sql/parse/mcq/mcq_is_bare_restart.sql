-- Whether a statement follows the previous answer with no reasoning or correction between them: only
-- the rest of that answer's line, perhaps a heading such as "So, the final answer is:", and the cue again.
create macro mcq_is_bare_restart(lead_up) as
    regexp_matches(
        lead_up,
        '(?i)^(?:[^\n]*\n|[)*}$\]\\]*[.,]? )[\s*#\d.)-]*'
        || '(?:(?:(?:now|given the above)\b[^.\n]*|so,? the final answer is):\s*\n|(?:final )?answer\W+)?'
        || '(?:the )?(?:(?:best|correct|final) )?answer(?: is|\W*:)\W*(?:boxed\W*)?\w+$'
    )
    and not regexp_matches(lead_up, mcq_correction())
    and not regexp_matches(lead_up, '(?i)^[^\n]*\b(?:but|however|yet|though|although)\b|^\)?\. \w+ \w+ [^\n]*\.\s');
