-- One row per pair of runs, dataset, arm and item: the share of its rows in which B's answer is not A's, and in
-- which one is right and the other wrong ("Accuracy is Not All You Need", arXiv 2407.09141). Two rows with no
-- answer are unchanged. In a seed arm of one variant, the same shares between any two of A's own seeds.
create or replace table changed_items as
with answers as materialized (
    select arm_item_id, variant, trials.seed, correct, choice, letter
    from trials
    join conditions using (condition_id)
    left join (select row_id, answer as letter from readings where kind = 'mcq') using (row_id)
),

paired as materialized (
    select pair_id, dataset, arm, item, a_item_id, b_item_id, unit, weight
    from paired_items
    where figure = 'accuracy'
),

across_runs as (
    select
        a_item_id,
        b_item_id,
        count(distinct a.variant) as variants,
        avg((a.correct <> b.correct)::integer) as flipped,
        avg(case
            when a.correct <> b.correct then 1
            when a.correct then 0  -- two right answers are one answer, however they are spelled
            when a.choice is not distinct from b.choice or verdict = 'equal' then 0
            when a.letter is null or b.letter is null then 1
            -- A run that gives no options has only its letters.
            when a.choice = a.letter or b.choice = b.letter then (a.letter <> b.letter)::integer
            else (text_key(a.choice) is distinct from text_key(b.choice))::integer
        end) as changed
    from paired
    join answers as a on a.arm_item_id = a_item_id
    join answers as b on b.arm_item_id = b_item_id and a.variant = b.variant and a.seed = b.seed
    left join math_verdicts
        on math_verdicts.a = least(a.choice, b.choice) and math_verdicts.b = greatest(a.choice, b.choice)
    group by a_item_id, b_item_id
),

wrong_and_alike as (
    select arm_item_id, sum(answers * (votes - 1)) as ordered_pairs
    from pooled_choices
    where correct = 0
    group by arm_item_id
),

across_seeds as (
    select
        arm_item_id as a_item_id,
        generations * (generations - 1) as all_pairs,
        2 * correct * (generations - correct) / all_pairs as seed_flipped,
        1 - (correct * (correct - 1) + coalesce(ordered_pairs, 0)) / all_pairs as seed_changed
    from item_scores
    left join wrong_and_alike using (arm_item_id)
    where arm = 'seed' and generations > 1
),

-- `unparsed` is null where a parser gave verdicts alone.
answered as (
    select arm_item_id from item_scores where unparsed is not null
)

select
    pair_id, dataset, arm, item, unit, weight,
    if(a_item_id in (from answered) and b_item_id in (from answered), changed, null) as changed,
    flipped,
    if(variants = 1 and a_item_id in (from answered), seed_changed, null) as seed_changed,
    if(variants = 1, seed_flipped, null) as seed_flipped
from paired
join across_runs using (a_item_id, b_item_id)
left join across_seeds using (a_item_id)
