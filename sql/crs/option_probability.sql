-- The probability of the options whose text is `wanted`; null if there is none.
create macro option_probability(probabilities, texts, wanted) as
list_sum(list_transform(probabilities, lambda probability, slot: if(texts[slot] = wanted, probability, null)))
