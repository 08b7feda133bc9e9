-- Pattern: where a model that has finished its answer carries on with something else.
create macro mcq_run_on() as
    -- another question, or another turn of the chat
    '(?:\n[ #*]*(?:(?:Next |New )?(?:[Qq]uestion|QUESTION|Problem|Exercise)|Q|Human|User)(?: ?\d+)?\**:'
    || '|\n[ #*]*(?:Question|Problem) \d+\b|The following are multiple.choice questions'
    || '|\nOptions:\nA\. |\nA(?:nswer)?: Let''s think step by step'
    || '|<\|(?:assistant|user|end|im_end|im_start|eot_id|endoftext|end_of_text|return)\|>|<end_of_turn>|</s>|\[INST\]'
    || '|<\|end▁of▁sentence\|>|\.Human:|\nuser\n|\n### Instruction:|\nYou are an? (?:AI|helpful) assistant'
    || '|\?\s*\n(?:Options:\n)?\(?A[.)] '
    || '|\n(?:===|== \w+ ==) *\n|\nResponse='
    -- a recap of the answers to every question in a few-shot prompt
    || '|(?i:\b(?:combin|summari[sz]|compil|list|put|gather|consider|consolidat|recap|provid)(?:e|ing|ting)?'
    || '(?: together| up)? all (?:of )?(?:the |these |our |my )?(?:previous |final |questions and )?answers\b'
    || '|\banswers to (?:all )?(?:the )?questions\b)|(?:总结|综合|汇总)(?:以上|上述|所有|一下|问题|的)*答案：?)';
