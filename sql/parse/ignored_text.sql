-- The text that no parser should take for the model's answer, defined once for every kind of question:
-- thinking, run-on, replayed examples, suppositions and quotations.
--
-- Each cut keeps the places of what remains, so that a candidate can be shown in the whole response:
--     reply = without_thinking(response, finish_reason)   starts at length(response) - length(reply)
--     own   = before_run_on(reply, answered)              starts where reply does
--     rest  = after_replay(own)                           starts length(own) - length(rest) later

create macro is_cut_off(finish_reason) as
    coalesce(lower(finish_reason) in ('length', 'max_tokens', 'max_output_tokens', 'model_length'), false);

-- A special space or a full-width form, which stands for an ASCII character.
create macro wide_pattern() as '[\x{a0}\x{2002}-\x{200b}\x{202f}\x{3000}\x{ff01}-\x{ff5e}]';

create macro narrow_text(text) as
    (case
        -- `translate` builds its table anew for each text.
        when regexp_matches(text, '[\x{ff01}-\x{ff5e}]') then translate(
            text,
            array_to_string(list_transform(range(65281, 65375), lambda code: chr(code::integer)), ''),
            array_to_string(list_transform(range(33, 127), lambda code: chr(code::integer)), '')
        )
        else text
    end).regexp_replace(wide_pattern(), ' ', 'g');

-- THINKING. After the usual tags come the markers of Kimi, OpenThinker, Command, Gemma 4, Kimi K3,
-- MedGemma, Apriel and gpt-oss, whose "analysis" and "assistantfinal" are what is left when special tokens are stripped.
create macro thinking_start_pattern() as
    '(?:(?i:<(?:\w+:)?(?:think|thinking|thought|reasoning|scratchpad)>|\[think\])|◁think▷|<\|begin_of_thought\|>|<\|START_THINKING\|>'
    || '|<\|channel>thought|<\|open\|>think<\|sep\|>|<unused94>|<\|channel\|>(?:analysis|commentary)|^analysis[A-Z])';

create macro thinking_end_pattern() as
    '(?:(?i:</(?:\w+:)?(?:think|thinking|thought|reasoning|scratchpad)>|\[/think\])|◁/think▷|<\|end_of_thought\|>'
    || '|<\|END_THINKING\|>(?:<\|START_RESPONSE\|>)?|<channel\|>|<unused95>|\[BEGIN FINAL RESPONSE\]'
    || '|<\|close\|>think<\|sep\|>(?:\s*<\|open\|>response<\|sep\|>)?|<\|open\|>response<\|sep\|>'
    || '|<\|channel\|>final(?:(?:[^<]*<\|constrain\|>\w*)?<\|message\|>)?|assistantfinal)';

create macro thinking_block_pattern() as
    '(?s:' || thinking_start_pattern() || '.*?(?:' || thinking_end_pattern() || '|$))';

-- Words with which a model turns on what it has just said.
create macro doubt_pattern() as
    '(?:\b(?:Wait|Hm+|Hold on|Actually)\b|(?i:\b(?:but wait|on second thought|(?:that|this) can(?:not|''t) be right'
    || '|let(?: me|''s) (?:redo|start (?:again|over)|try again|re-?(?:consider|think|calculat|comput|examin|evaluat)))))';

-- Thinking that the prompt opened and the token limit cut has no marker at all. It is known by its voice.
create macro is_unmarked_thinking(response, finish_reason) as
    case
        when not is_cut_off(finish_reason) then false
        when regexp_matches(response, '^\s*(?i:thinking process|here''s a thinking process)')
            then not regexp_matches(response, thinking_end_pattern())
        when not regexp_matches(
            response, '^\s*(?:(?:Okay|Ok|OK|Alright|Hm+|So)[,.]|We (?:need|have|are asked) to |The user |嗯|好的?[，,])'
        ) then false
        else regexp_matches(response, doubt_pattern() || '|等等|不对') and not regexp_matches(response, thinking_end_pattern())
    end;

-- A block that never closes runs to the end, and one that never opens (the prompt did that) runs from the
-- start. A block in the middle of the reply becomes as many line breaks.
create macro without_thinking(response, finish_reason) as
    case
        when is_unmarked_thinking(response, finish_reason) then ''
        -- These searches are far quicker than the patterns.
        when not (
            contains(response, '<') or contains(response, '[') or contains(response, '◁')
            or contains(response, 'assistantfinal') or starts_with(response, 'analysis')
        ) then response
        when not regexp_matches(response, thinking_start_pattern() || '|' || thinking_end_pattern()) then response
        else array_to_string(list_transform(
            list_zip(
                regexp_split_to_array(response, thinking_block_pattern()),
                regexp_extract_all(response, thinking_block_pattern())
            ),
            lambda pair, place: pair[1]
                || if(place = 1 and trim(pair[1]) = '', '', repeat(chr(10), coalesce(length(pair[2]), 0)))
        ), '').regexp_replace('(?s)^.*' || thinking_end_pattern(), '').ltrim(' ' || chr(10))
    end;

-- A shortcut to take before `without_thinking`, which then has little to read: a reasoning model writes
-- nearly all its text in the block that it opens with.
create macro after_first_thought(response) as
    case
        when not contains(response, '</think>') then response
        when if(starts_with(response, '<think>'), false, regexp_matches(response, thinking_start_pattern())) then response
        else substring(response, instr(response, '</think>') + length('</think>'))
    end;

-- RUN-ON: where a model that has finished carries on with something else.
create macro end_of_turn_pattern() as
    '(?:<\|(?:assistant|user|end|im_end|im_start|eot_id|endoftext|end_of_text|return|close|END_RESPONSE|end▁of▁sentence)\|>'
    || '|<end_of_turn>|<eoa>|<turn\|>|</s>|\[INST\]|\[END FINAL RESPONSE\])';

create macro run_on_pattern() as
    '(?:' || end_of_turn_pattern()
    -- another question, or another turn of the chat
    || '|\n[ #*\[]*(?:(?:Next |New )?(?:[Qq]uestion|QUESTION|Problem|Exercise)|Q|Passage|Instruction|Human|User|USER'
    || '|Your turn)(?: ?\d+)?[*\]]*:|\n[ #*]*(?:Question|Problem) \d+\b|The following are multiple.choice questions'
    || '|\nOptions:\r?\nA\. |\nA(?:nswer)?: Let''s think step by step|\?\s*\n(?:Options:\r?\n)?\(?A[.)] '
    || '|\.Human:|\bHuman: |\nuser\r?\n|\nYou are an? (?:AI|helpful) assistant|\n(?:===|== \w+ ==) *\r?\n|\nResponse='
    -- a recap of the answers to every question in a few-shot prompt
    || '|(?i:\b(?:combin|summari[sz]|compil|list|put|gather|consider|consolidat|recap|provid)(?:e|ing|ting)?'
    || '(?: together| up)? all (?:of )?(?:the |these |our |my )?(?:previous |final |questions and )?answers\b'
    || '|\banswers to (?:all )?(?:the )?questions\b|\bsummari[sz]e the (?:final )?answers\b)|(?:总结|综合|汇总)(?:以上|上述|所有|一下|问题|的)*答案)';

-- The text up to the first run-on that follows an answer. `answered` is the kind's pattern for any sign of one.
create macro before_run_on(text, answered) as
    case
        when not regexp_matches(text, run_on_pattern()) then text
        else regexp_extract(text, '^(?s:.*?)(?:' || answered || ')(?s:.*?)' || run_on_pattern() || '|^(?s:.*)')
            .regexp_replace(run_on_pattern() || '$', '')
    end;

-- REPLAY: a response may open with the answers to the prompt's examples, a bare line each, and then give its own.
create macro replayed_line_pattern() as
    '(?:\s*(?:(?:\d\d?[.):]|[-*]) )?\**(?:The (?:\w+ )?answer is:?|Answer:)\** (?:\S+ )?\S+ *\r?\n)';

-- The text without three to eight such lines, where an answer follows them. More are a loop.
create macro after_replay(text) as
    case
        when not regexp_matches(text, '^' || replayed_line_pattern() || '{3}') then text
        when regexp_matches(text || chr(10), '^' || replayed_line_pattern() || '{10}') then text
        else regexp_replace(text, '^' || replayed_line_pattern() || '{3,8}((?s:.*)(?:(?i:answer)(?: is|\**:)|\\boxed))', '\1')
    end;

-- SUPPOSITION AND QUOTATION. These patterns end where a cue such as "answer is" or "I choose" begins.
create macro determiner_pattern() as '(?:(?:the|my|your|our) (?:\w+ )?)?';

-- What follows is supposed, doubted, given as an example or called a mistake. It never counts.
create macro supposition_pattern() as
    '(?i:(?:\b(?:if|whether|unless|suppose|supposing|assume|assuming|were|I doubt'
    || '|(?:not|cannot|\w+n''t) (?:think|believe|mean|say|confirm|sure|certain)'
    || '|(?:some|many|people|students|others|wrongly|mistakenly|incorrectly) (?:say|think|believe|argue|claim|conclude)'
    || '|(?:might|may|could) (?:think|say|argue|guess|conclude)|(?:tempting|tempted|wrong|(?:mistake|error|trap)(?: is| would be)?) to \w+)(?: that)? ["“]?'
    || '|\b(?:e\.g\.|for example|for instance|such as|format(?: of)?)[,:]? ["''`“]'
    || '|\b(?:for example,|e\.g\.,?|(?:should|must) be in the (?:following )?format:) )' || determiner_pattern()
    || '|\b(?:wrong|incorrect|tempting|alternative|each|every|si la|se l?a|wenn die|jika) |если |(?:如果|假[设設如]|若)(?:正[确確])?)';

-- What follows is somebody else's answer. It counts only where the response gives no other, and does not reject it.
create macro quotation_pattern() as
    '(?i:(?:\b(?:wrote|writes|says|said|claims|claimed|states|stated|reads|insists|argues|suggested|told me'
    || '|(?:textbooks|sources|keys|references|authors) (?:say|claim|state|suggest))'
    || '(?:[,:]? ["''“‘]|(?: that)?:? )|(?m:^)> ?)' || determiner_pattern() || ')';

-- The words after a quoted answer that reject it.
create macro rejection_pattern() as
    '(?i:^[^.\n]*(?:\.["”'']? )?\b(?:but|however|yet|wrong|incorrect|mistaken?|disagree|not (?:right|correct|so|true)'
    || '|(?:which|that|this) (?:confuses|ignores|forgets|overlooks|misses|cannot))\b)';

-- An instruction said back, which holds no answer: "between <answer> and </answer>".
create macro echoed_tags_pattern() as '(?i:<answer>[\s`"'']*(?:and|\.\.\.|…)?[\s`"'']*</answer>)';
