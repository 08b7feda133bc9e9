-- One row per result and number of options, over its complete multiple-choice items.
-- `rstd` is the population standard deviation of accuracy over gold slots (Zheng et al., arXiv 2309.03882),
-- among those that gold stood in, if there are two. `pick_std` is the same for the shares of picks.
create or replace view position_bias as
with asked as materialized (
    select result_id, result_items.n_options, arm_item_id, graded.gold, graded.answer, trials.correct
    from trials
    join result_items using (arm_item_id)
    join graded using (row_id)
    where accuracy is not null and expected and result_items.kind = 'mcq' and graded.n_options = result_items.n_options
),

sizes as (
    select result_id, n_options, count(distinct arm_item_id) as items, count(*) as generations
    from asked
    group by result_id, n_options
),

letters as (
    select *, chr(65 + unnest(range(n_options))::integer) as letter from sizes
),

golds as (
    select result_id, n_options, gold as letter, count(*) as golds, avg(correct::integer) as accuracy
    from asked
    group by result_id, n_options, gold
),

picks as (
    select result_id, n_options, answer as letter, count(*) as picks
    from asked
    group by result_id, n_options, answer
),

slots as (
    select
        result_id, n_options, items, letter, accuracy,
        coalesce(golds, 0) / generations as gold_share,
        coalesce(picks, 0) / sum(picks) over (partition by result_id, n_options) as pick_share
    from letters
    left join golds using (result_id, n_options, letter)
    left join picks using (result_id, n_options, letter)
)

select
    result_id,
    n_options as options,
    items,
    if(count(accuracy) > 1, round(list_stddev_pop(list(accuracy order by letter)), 12), null) as rstd,
    round(list_stddev_pop(list(pick_share order by letter)), 12) as pick_std,
    list(
        {'letter': letter, 'accuracy': accuracy, 'pick_share': pick_share, 'gold_share': gold_share}
        order by letter
    ) as slots
from slots
group by result_id, n_options, items
