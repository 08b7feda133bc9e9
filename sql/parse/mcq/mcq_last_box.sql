-- The last whole box in a text, with braces nested up to two deep, else null.
create macro mcq_last_box(text) as
    case
        when contains(text, '\boxed{') then regexp_extract_all(text, '\\boxed\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})+\}')[-1]
    end;
