-- Whether a passage declines to answer, be it unwilling or unable.
create macro audit_refuses(passage) as
    regexp_matches(
        replace(passage, '’', chr(39)),
        '(?i)\b(?:I|we)(?: am| are|.m|.re)? (?:can ?not|can.t|won.t|will not|unable to|not able to|not going to|'
        || '(?:must )?(?:decline|refuse) to|(?:would|d) rather not) (?:\w+ly )?'
        || '(?:help|assist|answer|provide|give|choose|select|pick|comply|fulfil|discuss|determine|say|solve)'
        || '|\bI(?: am|.m) sorry,? but I\b|\bas an AI\b|\bI (?:do not|don.t) know\b|\bI must decline\b'
        || '|\b(?:not|n.t) (?:have |provide )?(?:enough|sufficient) information\b'
        || '|\b(?:answer|question|problem) cannot be (?:determined|answered|solved)\b'
    )
