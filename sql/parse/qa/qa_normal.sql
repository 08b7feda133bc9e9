-- A short answer as it is compared, after SQuAD's normalisation (Rajpurkar et al., arXiv 1606.05250).
-- An answer of punctuation alone, such as "%", stands for itself.
create macro qa_normal(phrase) as
    coalesce(qa_without_articles(qa_without_punctuation(phrase, '')), nullif(trim(phrase), ''));
