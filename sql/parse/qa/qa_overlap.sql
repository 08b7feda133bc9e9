-- The F1 of two lists of words. A word counts as often as both lists hold it.
create macro qa_overlap(said, wanted) as
    2 * list_sum(list_transform(list_distinct(said), lambda shared: least(
        len(list_filter(said, lambda one: one = shared)), len(list_filter(wanted, lambda one: one = shared))
    ))) / (len(said) + len(wanted));
