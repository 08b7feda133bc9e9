-- One row per generation, with what is known of it before any parsing: the choice that its gold stands for,
-- whether it was cut short, and keys for its options in their order and in any. A translated option
-- stands for the original, so that choices can be compared across languages.
create or replace view questions as
select
    generations.*,
    case
        when kind = 'math' then coalesce(answer_of_gold.answer, generations.gold)
        when options is not null and kind = 'mcq' then coalesce(options[ascii(generations.gold) - 64], generations.gold)
        else generations.gold
    end as gold_choice,
    lower(finish_reason) in ('length', 'max_tokens', 'max_output_tokens', 'model_length') as truncated,
    case when options is not null then hash(options) end as order_key,
    case when options is not null then list_bit_xor(list_transform(options, lambda text: hash(text))) end as options_key
from (select * replace (coalesce(untranslated_options, options) as options) from generations) as generations
left join math_golds as answer_of_gold on answer_of_gold.gold = if(kind = 'math', generations.gold, null)
