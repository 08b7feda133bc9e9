import pytest

from steady_eval.score import score
from support.rows import CITIES, LETTERS, order_rows, prompt_rows, says, write_jsonl


def accuracies(result):
    return [variant.accuracy for variant in result.variants]


def test_always_the_letter_a_is_inconsistent(scored):
    [result] = scored(order_rows(lambda shown: "A")).results
    assert (result.cr, accuracies(result)) == (0, [1, 0, 0, 0])
    assert (result.accuracy, result.accuracy_min, result.accuracy_max, result.accuracy_range) == (
        0.25,
        0,
        1,
        1,
    )


def test_always_the_letter_a_when_gold_starts_elsewhere(scored):
    assert scored(order_rows(lambda shown: "A", gold=2)).results[0].cr == 0.5


def test_always_the_same_wrong_option_is_consistent(scored):
    [result] = scored(order_rows(lambda shown: LETTERS[shown.index("Rome")])).results
    assert (result.cr, result.accuracy) == (1, 0)


def test_no_answer_agrees_with_nothing(scored):
    [result] = scored(prompt_rows(["B", "B", "C", None])).results
    assert (result.cr, result.cr_parsed) == pytest.approx((1 / 6, 1 / 3))
    assert (result.accuracy, result.unparsed) == (0.5, 0.25)


def test_a_silent_model_is_not_consistent(scored):
    scores = scored(prompt_rows([None] * 4))
    assert (scores.results[0].cr, scores.results[0].cr_parsed) == (0, None)
    assert "100.0% of responses hold no answer" in scores.warnings[0]


def test_one_condition_has_no_range_or_cr(scored):
    [result] = scored(prompt_rows(["B"])).results
    assert result.accuracy == 1
    assert {result.cr, result.cr_low, result.accuracy_range, result.noise_range, result.variant_effect_p} == {
        None
    }
    assert result.truncated is None


def test_options_with_one_text_are_one_option(scored):
    [result] = scored(prompt_rows(["B", "D"], options=["x", "same", "y", "same"])).results
    assert (result.accuracy, result.cr) == (1, 1)


def test_a_letter_past_the_last_option_is_no_answer(scored):
    [result] = scored(prompt_rows(["E", "E"]), parser=r"regex:is (\w)").results
    assert (result.unparsed, result.cr) == (1, 0)


@pytest.mark.parametrize("gold", [0, 1, 2])
@pytest.mark.parametrize(("profile", "in_absent_slots"), [(None, 1 / 3), ("lm-eval", 1)])
def test_a_short_item_counts_with_its_own_mean(scored, gold, profile, in_absent_slots):
    right_only_at_first = order_rows(
        lambda shown: LETTERS[gold] if shown == CITIES[:3] else None, "short", CITIES[:3], gold
    )
    rows = [*order_rows(lambda shown: None, "long", CITIES[:5]), *right_only_at_first]
    [result] = scored(rows, profile=profile).results
    expected = [0.5 * (slot == gold) for slot in range(3)] + [0.5 * in_absent_slots] * 2
    assert [result.accuracy, *accuracies(result)] == pytest.approx([sum(expected) / 5, *expected])
    assert (result.missing, result.items, result.generations, result.short_items) == (0, 2, 8, 1)


def test_one_long_item_does_not_change_what_the_short_ones_score(scored):
    rows = [row for n in range(101) for row in order_rows(lambda shown: "A", n, CITIES[: 4 if n else 10])]
    assert scored(rows).results[0].accuracy == pytest.approx((100 / 4 + 1 / 10) / 101)


def test_a_slot_that_no_item_has_is_not_counted_though_it_was_asked(scored):
    rows = order_rows(lambda shown: "A", options=CITIES[:3])
    [result] = scored([*rows, {**rows[0], "variant": "D"}, {**rows[0], "variant": "E"}]).results
    assert [result.cr, *accuracies(result)] == pytest.approx([0, 1, 0, 0, 1 / 3, 1 / 3])


def test_order_logic_ignores_the_name_of_the_arm(scored):
    assert scored(order_rows(lambda shown: "A", arm="prompt")).results[0].cr == 0


def test_moved_gold_without_options_gives_no_cr(scored):
    scores = scored([{**row, "options": None} for row in order_rows(lambda shown: "A")])
    assert (scores.results[0].accuracy, scores.results[0].cr) == (0.25, None)
    assert "give each row its options" in scores.warnings[0]


def test_conditions_are_compared_on_items_that_have_them_all(scored):
    scores = scored([*prompt_rows("BCB", "whole"), *prompt_rows("BB", "part")])
    [result] = scores.results
    assert (result.items, result.cr_items, result.missing, accuracies(result)) == (1, 2, 1, [1, 0, 1])
    assert result.cr == pytest.approx((1 / 3 + 1) / 2)
    assert "1 row missing, such as item part, variant 2" in scores.warnings[0]


def test_macro_average_and_categories(scored):
    rows = [
        *prompt_rows("BB", "1", category="x"),
        *(r for i in "234" for r in prompt_rows("CB", i, category="y")),
    ]
    assert accuracies(scored(rows).results[0]) == [0.25, 1]
    [macro] = scored(rows, average="macro").results
    assert (macro.accuracy, accuracies(macro), macro.cr) == (0.75, [0.5, 1], 0.25)
    by_category = scored(rows, by_category=True).results
    assert [(r.category, r.items, r.accuracy, r.cr) for r in by_category] == [
        ("x", 1, 1, 1),
        ("y", 3, 0.5, 0),
    ]


def test_math_answers_agree_when_equal(scored):
    answers = [r"\frac{1}{2}", "0.5", r"\frac{\sqrt{4}}{4}", "3"]
    rows = [
        {"item": 1, "seed": n, "gold": "$1/2$", "response": rf"\boxed{{{a}}}"} for n, a in enumerate(answers)
    ]
    scores = scored(rows)
    assert (scores.results[0].accuracy, scores.results[0].cr) == (0.75, 0.5)
    assert "kind inferred as math" in scores.warnings[0]


def test_the_likeliest_option_is_the_answer_of_a_row_without_a_response(scored):
    row = {"item": 1, "gold": "B", "kind": "mcq", "options": CITIES[:3], "option_logprobs": [-2, -1, "-inf"]}
    assert scored([row]).results[0].accuracy == 1


def test_identical_seeds_are_pointed_out(scored):
    def rows(text):
        return [
            {"item": i, "seed": s, "kind": "mcq", "gold": "A", "response": text(i, s) + says("A")}
            for i in range(3)
            for s in (1, 2, 3)
        ]

    assert "seeds 1, 2, 3 gave identical" in scored(rows(lambda i, s: f"{i}. ")).warnings[0]
    assert scored(rows(lambda i, s: f"{i * s}. ")).warnings == []


@pytest.mark.parametrize(("cut", "warned"), [(1, False), (2, True)])
def test_more_than_five_percent_truncated_is_pointed_out(scored, cut, warned):
    rows = [r for i in range(20) for r in prompt_rows("B", i, finish_reason="length" if i < cut else "stop")]
    scores = scored(rows)
    assert scores.results[0].truncated == cut / 20
    assert any("--max-tokens" in warning for warning in scores.warnings) == warned


@pytest.mark.parametrize(
    ("pick", "cr"),
    [(lambda shown: "A", 1), (lambda shown: LETTERS[shown.index("Rome")], 0.5), (lambda shown: "", 1)],
)
def test_the_lm_eval_profile_keeps_its_faults(scored, pick, cr):
    rows = [{**row, "response": "The best answer is " + pick(row["options"])} for row in order_rows(pick)]
    assert scored(rows, parser=None, profile="lm-eval").results[0].cr == cr


def test_an_original_order_that_cannot_be_known_is_pointed_out(scored):
    rows = order_rows(lambda shown: "A") + order_rows(lambda shown: "A", "two", CITIES[:2], gold=1)
    assert scored(rows).warnings == []
    assert "original order of 1 item, such as two" in scored(rows, profile="lm-eval").warnings[0]
    scores = scored(rows + prompt_rows("B", "two", options=CITIES[:2]), profile="lm-eval")
    assert (scores.results[1].accuracy, scores.warnings) == (0.25, [])


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_where_kinds_are_mixed_containment_covers_the_items_of_accuracy_and_f1_the_short_ones(
    tmp_path, average
):
    rows = [
        {"item": f"m{n}", "kind": "math", "category": "sums", "gold": "2", "response": rf"\boxed{{{n}}}"}
        for n in (2, 3, 4)
    ]
    rows.append({"item": "q", "kind": "qa", "category": "places", "gold": "Oslo", "response": "Oslo city"})
    path = write_jsonl(tmp_path / "rows.jsonl", rows)
    [result], [lenient] = (score(path, average=average, parser=p).results for p in ("default", "contains"))
    expected = {"micro": (1 / 4, 2 / 3, 1 / 2), "macro": (1 / 6, 2 / 3, 2 / 3)}[average]
    assert (result.accuracy, result.f1, result.contains) == pytest.approx(expected)
    assert result.contains == lenient.accuracy
