-- Whether the bare restarts that follow a statement name another letter than it did.
create macro mcq_restarts_differently(rest, letter) as
    case
        when regexp_matches(rest, '^\)\.\s+(?:Final [Aa]nswer: )?The (?:best )?answer is \(')
            then contains(replace(rest, '(' || letter || ')', ''), '(')
        else false
    end;
