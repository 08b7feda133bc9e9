-- Whether two choices are one answer, given the verdict on them if they are mathematics.
create macro audit_same(kind, one, other, verdict) as
    coalesce(one = other or (kind = 'math' and verdict = 'equal'), false)
