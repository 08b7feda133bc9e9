-- One row per response that commits to an answer: its last commitment, outside thinking and run-on.
-- version: 2

with replies as not materialized (
    select row_id, finish_reason, after_first_thought(response) as response
    from responses
),

-- Few responses hold wide characters. Those that do keep their own spelling, to quote from.
wide as materialized (
    select row_id, response, narrow_text(response) as narrow
    from replies
    where strlen(response) > length(response) and regexp_matches(response, wide_pattern())
),

visible as (
    select
        replies.row_id,
        coalesce(finish_reason = 'length', false) as cut_off,
        math_visible(coalesce(wide.narrow, replies.response)) as body
    from replies
    left join wide on replies.row_id = wide.row_id
),

-- A new part begins wherever the model may have started another problem or turn.
parted as (
    select
        row_id,
        cut_off,
        body,
        regexp_split_to_array(
            body,
            '\n[#* \[]*(?:(?:New |Next )?(?:Problem|Question|Exercise)|Q|Instruction|'
            || 'Human|User|user|USER|Your turn|Please (?:answer|solve) [a-z ]+)(?: \d+)?[*\]]*(?::|\r?\n)'
            || '|<\|(?:im_start\|>user|user\|>|endoftext\|>|eot_id\|>|im_end\|>|end▁of▁sentence\|>)'
            || '|\bHuman: |\nYou are an? (?:AI|helpful) assistant'
        ) as parts
    from visible
),

answering as (
    select
        row_id,
        cut_off,
        body,
        parts,
        case when length(parts) > 1 then list_position(
            list_transform(parts, lambda part: regexp_matches(
                part, math_mark_pattern() || '|' || math_phrase_pattern() || '[\s*]*[-\d$\\(]'
            )),
            true
        ) end as first_answered
    from parted
),

-- The first part with an answer is the model's own, unless it is a whole problem and solution
-- that follows other work.
own as materialized (
    select
        row_id,
        cut_off and coalesce(first_answered, length(parts)) = length(parts) as cut_off,
        case
            when length(parts) = 1 then body
            when first_answered is null then parts[1]
            when first_answered > 1
                and regexp_matches(parts[1], '\d')
                and regexp_matches(parts[first_answered], '\n[#* ]*(?:Solution|Answer|A|Assistant)\**:')
                then parts[1]
            else parts[first_answered]
        end as body
    from answering
),

-- The answer to an altered question is dropped, where the real one has been answered before it.
answered as (
    select
        row_id,
        cut_off,
        case
            when not contains(body, 'would be') then body
            else regexp_replace(
                body,
                '(?s)(\\boxed.*|(?i:answer)(?: is|:).*)\bIf (?:[^.\n]|\.\d)*, (?:then )?the answer would be(?:[^.\n]|\.\S)*\.?\s*$',
                '\1'
            )
        end as body
    from own
),

-- Only the last few of each are weighed, so that a response that loops costs no more than another.
searched as materialized (
    select
        row_id,
        -- A token limit may have cut the digits of a number that ends the text.
        regexp_extract_all(if(cut_off, body || '…', body), math_mark_pattern())[-16:] as marks,
        regexp_extract_all(
            body,
            '(?i:\b(?:if|whether|suppose|assume|assuming|maybe|perhaps|unless|not|guess) (?:that )?(?:the |our |my )?'
            || '|\b(?:wrong|incorrect|tempting) )?'
            || math_phrase_pattern() || '(?:\*\*\s|\s)*' || math_sentence_pattern()
        )[-16:] as phrases
    from answered
),

each_mark as (
    select row_id, unnest(marks) as matched, generate_subscripts(marks, 1) as place
    from searched
),

mark_contents as materialized (
    select
        row_id,
        place,
        matched,
        case matched[1]
            when '\' then 'box' when chr(8) then 'box' when '<' then 'answer_tag' when '#' then 'hashes' else 'json'
        end as rule,
        case matched[1]
            when '\' then matched
            when chr(8) then matched
            when '<' then regexp_replace(matched, '^<[^>]*>|<[^<>]*>$', '', 'g')
            when '#' then matched[5:]
            else math_json_text(
                matched
                    .regexp_replace('^[{,]?\s*(?:["'']?[a-zA-Z_ ]+["'']?\s*:\s*)+', '')
                    .regexp_replace('^"([^"]*?)\s*\}[\s`]*$', '"\1"')
                    .regexp_replace('(?s)^([^"''\[].*?)(?:,? *\n|, *"|\s*\})$', '\1')
            )
        end as content
    from each_mark
),

mark_answers as materialized (
    select row_id, place, matched, rule, math_unwrap(coalesce(math_unbox(content), content)) as answer
    from mark_contents
),

marked as materialized (
    select row_id, place, matched, rule, answer
    from mark_answers
    where not math_is_blank(answer)
),

last_marks as (
    select row_id, arg_max(matched, place) as matched
    from marked
    group by row_id
),

each_phrase as (
    select row_id, unnest(phrases) as matched, generate_subscripts(phrases, 1) as place
    from searched
),

-- What each phrase announces, up to the clause that explains it. Suppositions and questions are left out.
-- A list's bullet is no minus sign, and the stars of `2**3` are not bold type.
phrase_clauses as materialized (
    select
        row_id,
        place,
        matched,
        regexp_matches(matched, '^(?i:final|correct)') as is_final,
        math_unwrap(
            matched
                .regexp_replace('^([^$\\]*\n *)- ', '\1')
                .regexp_replace('^(?:(?i:the )?' || math_phrase_pattern() || '[\s*:]*)+', '')
                .regexp_replace('^(?i:indeed|therefore|thus|simply|exactly|equal to|approximately|about)\b[ ,]*', '')
                .regexp_replace('(?s)[,;]? (?i:because|since|which|as|so|but|when|i hope)\b.*', '')
                .regexp_replace('(?s)(?:, not | \((?:[a-zA-Z]{2,} [^()]*|[a-z-]{4,})\)|\*\*!| *[✅✔✓🎉]|</|<\|).*', '')
                .regexp_replace('(?s)(\.\$+)\s.*', '\1')
                .regexp_replace('(\b|\))\*\*(-?\d|\(|[knx]\b)', '\1^\2', 'g')
                .replace('**', '')
                .rtrim(',; ')
        ) as clause
    from each_phrase
    where regexp_matches(matched, '^' || math_phrase_pattern())
        and not regexp_matches(matched, '\\(?:boxed|fbox)|\?')
),

phrase_answers as materialized (
    select
        row_id,
        place,
        matched,
        is_final,
        math_is_formula(clause) as is_formula,
        case
            when is_formula then clause
            when regexp_full_match(clause, '[a-zA-Z]+|(?i:no (?:real )?solutions?|infinitely many|all real numbers)')
                and not regexp_full_match(
                    clause,
                    '(?i)(?:in)?(?:correct|valid)|right|wrong|not|the|an?|below|above|unique|unclear'
                    || '|\w{3,}(?:ed|ble|ent|ly)'
                )
                then clause
            when regexp_matches(clause, '^[A-Z]') and (is_final or ends_with(matched, '.'))
                then math_unwrap(math_stated(clause))
        end as answer,
        answer != clause as is_prose
    from phrase_clauses
),

-- Where each phrase stands. One that a token limit cut may lack digits, and "Answer:" before prose,
-- a numbered step or a sum opens a derivation if more follows.
placed_phrases as (
    select
        phrase.row_id,
        phrase.place,
        phrase.matched,
        phrase.is_final,
        phrase.is_formula,
        phrase.answer,
        last_marks.matched is not null as has_mark,
        if(has_mark, string_split(own.body, last_marks.matched)[-1], '') as after_mark
    from phrase_answers as phrase
    inner join own on phrase.row_id = own.row_id
    left join last_marks on phrase.row_id = last_marks.row_id
    where not math_is_blank(phrase.answer)
        and (phrase.is_final or not phrase.is_prose or ends_with(rtrim(own.body, E' \r\n'), rtrim(phrase.matched)))
        and not (own.cut_off and ends_with(own.body, phrase.matched))
        and not (
            regexp_matches(phrase.matched, '^(?i:answer)\**:[\s*]*(?:1\.$|.*\d *[-+*/x×] *\$?\d.*=)')
            and regexp_matches(string_split(own.body, phrase.matched)[-1], '\d')
        )
),

-- A phrase overrides an earlier mark only if it calls itself final or follows a correction.
phrased as (
    select
        row_id,
        place,
        matched,
        if(is_final, 'final_answer', 'answer_is') as rule,
        answer,
        case
            when not has_mark then if(is_formula or is_final, 1, 0)
            when contains(after_mark, matched) and (is_final or regexp_matches(
                string_split(after_mark, matched)[1],
                '(?i)\b(?:wait|actually|mistake|error|correction|wrong|incorrect|oops|instead)\b'
            )) then 3
            else 1
        end as weight
    from placed_phrases
    where is_formula or not has_mark
),

commitments as materialized (
    select row_id, place, matched, rule, answer, 2 as weight, math_gist(answer) as gist from marked
    union all
    select row_id, place, matched, rule, answer, weight, math_gist(answer) from phrased
),

winners as materialized (
    select row_id, answer, rule, matched, gist, math_number(gist) as number
    from commitments
    qualify row_number() over (partition by row_id order by weight desc, place desc) = 1
),

rivals as materialized (
    select other.row_id, winners.number, math_number(other.gist) as other_number
    from commitments as other
    inner join winners on other.row_id = winners.row_id
    where other.gist != winners.gist and other.weight > 0
),

conflicts as (
    select distinct row_id
    from rivals
    where math_same_number(number, other_number) is not true
),

-- A finished response with no commitment may be the answer itself, or end by stating it.
endings as materialized (
    select
        row_id,
        if(length(body) <= 400, trim(body, E' \t\r\n'), '') as whole,
        regexp_extract(
            right(body, 400),
            '(?:^\s*The|(?:^|[.:] +|\n)(?:Therefore|Thus|Hence|So))\b(?:[^\n.?]|\.\S)*\.[*$]*\s*$'
        ).trim(E'.: \t\r\n') as conclusion
    from own
    anti join winners using (row_id)
    where not cut_off
),

ending_clauses as materialized (
    select
        row_id,
        whole,
        conclusion,
        math_unwrap(whole) as bare,
        math_stated(conclusion) as stated
    from endings
),

uncommitted as (
    select
        row_id,
        regexp_full_match(bare, '[a-zA-Z]{1,20}') or (
            math_is_formula(bare)
            and not regexp_matches(bare, '(?i)\.\s|[a-z]{2}.* [a-z]+ [a-z]+ [a-z]|^[a-z]{2} [a-z]|=.*\n')
        ) as is_bare,
        if(is_bare, bare, math_unwrap(stated)) as answer,
        if(is_bare, 'bare', 'conclusion') as rule,
        if(is_bare, whole, conclusion) as matched
    from ending_clauses
),

found as (
    select winners.row_id, answer, rule, matched, conflicts.row_id is not null as conflict
    from winners
    left join conflicts on winners.row_id = conflicts.row_id
    union all
    select row_id, answer, rule, matched, false
    from uncommitted
    where not math_is_blank(answer)
)

select
    found.row_id,
    answer,
    rule,
    coalesce(substring(wide.response, nullif(instr(wide.narrow, matched), 0), length(matched)), matched) as matched,
    conflict
from found
left join wide on found.row_id = wide.row_id
