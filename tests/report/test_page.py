import json
import re

import pytest

from steady_eval.score.report.notices import notices
from support.reliability import likelihood_rows, stated_rows
from support.reports import Page, full_rows, graded_rows
from support.rows import order_rows, prompt_rows, write_jsonl

THREE_ARMS = ["ranges", "results", "consistency", "categories", "position", "parser", "items", "provenance"]


def sections(page):
    return list(page.text)[1:]


def test_a_full_run_has_every_section_and_the_figures_of_steady_score(page_of, steady, tmp_path):
    page = page_of(full_rows("a"))
    assert sections(page) == THREE_ARMS
    results = json.loads(steady("score", tmp_path / "rows.jsonl", "--format", "json").stdout)["results"]
    for result, row in zip(results, page.rows["results"][1:], strict=True):
        shown = {key: f"{100 * value:.1f}" for key, value in result.items() if isinstance(value, float)}
        assert row[:7] == [
            result["arm"],
            "{accuracy} {accuracy_low}–{accuracy_high}".format(**shown),
            "{cr} {cr_low}–{cr_high}".format(**shown),
            "20",
            "{accuracy_min}–{accuracy_max}".format(**shown),
            shown["accuracy_range"],
            shown["noise_range"],
        ]


def test_ids_are_unique_and_nothing_points_outside(page_of):
    page = page_of(full_rows("a") + full_rows("b"))
    ids = [attributes["id"] for _, attributes in page.tags if "id" in attributes]
    assert len(ids) == len(set(ids))
    values = [(name, value) for _, attributes in page.tags for name, value in attributes.items()]
    targets = {value for name, value in values if name.endswith(("href", "src"))}
    targets |= {target for _, value in values for target in re.findall(r"url\((.*?)\)", value or "")}
    assert targets
    assert targets <= {f"#{name}" for name in ids}


def test_the_same_input_gives_the_same_bytes(report, tmp_path):
    path = write_jsonl(tmp_path / "rows.jsonl", full_rows("a", items=6))
    assert report(path).read_bytes() == report(path).read_bytes()


def test_sections_that_do_not_apply_vanish(page_of):
    page = page_of(graded_rows("a", [1, 0, 1]) + graded_rows("b", [1, 1, 1]))
    assert sections(page) == [
        "difference",
        "settings",
        "changes",
        "leaderboard",
        "position",
        "parser",
        "provenance",
    ]
    assert "CR" not in page.rows["leaderboard"][0]
    assert "no range or consistency rate" in page.text["top"]


def test_the_heat_map_parser_health_and_examples_on_a_worked_case(page_of):
    rows = prompt_rows(["B", "B", "C", None], item="shaky", category="art", question="Capital of France?")
    rows[3]["finish_reason"] = "length"
    page = page_of(rows + prompt_rows("BBBB", item="firm", category="law"))
    assert page.rows["categories"][2:] == [["art", "1", "50.0", "16.7"], ["law", "1", "100.0", "100.0"]]
    assert page.rows["parser"][1][1:7] == ["12.5", "12.5", "0.0", "0.0", "0.0", "0"]
    for words in (
        "shaky",
        "Capital of France?",
        "B Paris",
        "C Rome",
        "The answer is C.",
        "Hard to tell.",
    ):
        assert words in page.text["items"]
    assert "firm" not in page.text["items"]


def test_a_lean_to_one_letter_shows(page_of):
    page = page_of([row for n in range(12) for row in order_rows(lambda shown: "A", item=f"q{n}")])
    assert page.rows["position"][1][1:] == ["43.3", "43.3", "4", "12", "A picked 100.0, gold 25.0"]
    assert "Answers lean to the letter A" in page.text["top"]
    assert "range 100.0, real" in page.text["ranges"]


def test_one_weak_result_among_many_makes_no_finding(page_of):
    rows = []
    for dataset, flips in (("x", 5), ("y", 0), ("z", 0)):
        rows += graded_rows("a", [True] * 20, dataset=dataset, variant="0")
        rows += graded_rows("a", [n >= flips for n in range(20)], dataset=dataset, variant="1")
    page = page_of(rows)
    assert "No arm's accuracy is shown to move" in page.text["top"]
    assert page.rows["results"][1][-1].startswith("unproven p=0.0")
    assert ", real" not in page.text["ranges"]
    assert "more than chance in 1 of 1 result" in page_of(rows[:40]).text["top"]


def test_protocols_appear_by_name(page_of):
    rows = graded_rows("a", [1, 1, 1, 0], arm="protocol", variant="letter")
    page = page_of(rows + graded_rows("a", [1, 0, 0, 0], arm="protocol", variant="acc_norm"))
    assert page.rows["protocol"][1:] == [["acc_norm", "25.0"], ["letter", "75.0"]]


def test_confidences_give_calibration_and_no_table_of_missing_pillars(page_of):
    page = page_of(stated_rows([(0.9, True), (0.9, False)] * 10))
    assert page.rows["calibration"][1][1:6] == ["0.400", "20", "50.0", "90.0", "0.410"]
    assert "ECE 0.400" in page.text["calibration"]
    assert "crs" not in page.text


def test_the_composite_is_that_of_steady_crs(page_of, steady, tmp_path):
    rows, flags = likelihood_rows("a", items=60, passes=2), ("--reference-ece", 0.5)
    assert "Add --reference-ece" in page_of(rows).text["crs"]
    page = page_of(rows, *flags)
    [result] = json.loads(steady("crs", tmp_path / "rows.jsonl", *flags, "--format", "json").stdout)[
        "results"
    ]
    assert page.rows["crs"][1][1:3] == [
        "{crs:.3f} {crs_low:.2f}–{crs_high:.2f}".format(**result),
        result["tier"],
    ]


@pytest.mark.parametrize(
    "rows",
    [
        prompt_rows("B"),
        prompt_rows([None, None]),
        prompt_rows("BB") + prompt_rows("BB", item="r"),
        prompt_rows("BC")[:1] + prompt_rows("BC", item="r")[1:],
        [
            {"item": "m", "gold": "1/2", "seed": n, "response": r}
            for n, r in enumerate(["\\boxed{0.5}", None])
        ],
    ],
    ids=["one row", "no answers", "all right", "no complete item", "math"],
)
def test_degenerate_runs_show_no_false_figures(page_of, rows):
    page = page_of(rows + [{**row, "run": "twin"} for row in rows])
    assert not re.search(r"\b(None|nan|inf)\b", " ".join(page.text.values()))
    assert len(page.rows["leaderboard"]) == 3


def test_dozens_of_runs_with_endless_responses_stay_under_five_megabytes(report, tmp_path):
    categories = [f"subject {n}" for n in range(6)]
    rows = [
        {**row, "response": "<&\"'" * 100 + f". {row['response']} " + "<&\"'" * 100, "question": "<" * 1500}
        for n in range(36)
        for dataset in ("one", "two")
        for row in full_rows(f"model-{n}", items=6, dataset=dataset, categories=categories, prompts=10)
    ]
    out = report(write_jsonl(tmp_path / "rows.jsonl", rows))
    assert out.stat().st_size < 5_000_000
    assert len(Page(out).rows["leaderboard"]) == 37


def test_an_order_card_shows_the_options_as_each_row_had_them(page_of):
    page = page_of(order_rows(lambda shown: "D", gold=3))
    assert "CR 0.0" in page.text["items"]
    for shown in ("A Madrid B Paris C Rome D Oslo", "A Oslo B Paris C Rome D Madrid"):
        assert shown in " ".join(page.text["items"].split())


def test_the_first_screen_says_what_was_asked_and_what_the_words_mean(page_of):
    top = page_of(full_rows("a", items=4)).text["top"]
    assert (
        "4 questions from quiz, each asked in 9 ways: 3 prompts, 4 option orders and 2 random seeds." in top
    )
    for term in ("Consistency (CR) is", "Range is", "Noise is"):
        assert term in top


def test_unparsed_responses_are_quoted_for_each_cause(page_of):
    rows = prompt_rows([None, None], item="silent", response="Musing only.")
    rows += prompt_rows("B", item="long") + prompt_rows(
        [None], item="long", variant="1", finish_reason="length"
    )
    rows += prompt_rows([None, None], item="coy", response="I'm sorry, I cannot help with that.")
    rows += prompt_rows([None, None], item="blank", response="")
    page = page_of(rows)
    assert page.rows["parser"][1][1:7] == ["87.5", "12.5", "25.0", "25.0", "25.0", "3"]
    text = " ".join(page.text["parser"].split())
    for words in ("Cut off: 1", "Empty: 2", "Refused: 2", "Other: 2", "never parsed silent Musing only."):
        assert words in text
    assert "prompt: 1 long Hard to tell." in text


def test_short_answers_show_containment_and_the_sources_own_verdicts(report, tmp_path):
    responses = ["Paris", *["People mostly think of Paris when asked this, and of its river."] * 2, "Rome"]
    rows = [
        {"item": f"q{n}", "kind": "qa", "gold": "Paris", "response": text, "logged_correct": n < 2}
        for n, text in enumerate(responses)
    ]
    page = Page(report(write_jsonl(tmp_path / "rows.jsonl", rows)))
    figures = dict(zip(*page.rows["results"], strict=True))
    assert (figures["Accuracy"][:4], figures["Contains"], figures["Logged"]) == ("25.0", "75.0", "50.0")
    for words in ("Contains the answer75.0%", "Logged accuracy50.0%", "each asked once."):
        assert words in page.text["top"]
    assert not {"CR", "Range"} & set(figures)


def test_conflicting_responses_are_warned_of_beside_the_figure(report, tmp_path):
    rows = graded_rows("a", [1, 1, 0, 0])
    rows[0]["response"] = "The answer is C. Wait, no. The answer is B."
    page = Page(report(write_jsonl(tmp_path / "rows.jsonl", rows)))
    assert page.text["top"].count("conflicting answers") == 1
    assert page.rows["results"][1][1].endswith("could be read as 25.0–50.0")


def test_verdicts_alone_are_not_taken_for_unparsed_responses(report, tmp_path):
    rows = [
        {
            "run": run,
            "item": f"t{n}",
            "seed": seed,
            "response": "def f(): ...",
            "logged_correct": n > seed + bar,
        }
        for run, bar in (("old", 0), ("new", 1))
        for n in range(6)
        for seed in (1, 2)
    ]
    page = Page(report(write_jsonl(tmp_path / "rows.jsonl", rows), "--parser", "logged"))
    assert "16.7% of verdicts changed" in page.text["top"]
    assert "verdicts and no answers" in page.text["parser"]
    assert "no answer" not in page.text["items"] + page.text["changes"]
    assert "CR" not in page.rows["leaderboard"][0]
    assert "parser" not in page.rows


def test_like_warnings_are_said_once_with_their_other_places():
    found = notices(
        [
            "a, d: 42.0% of responses hold no answer. They count as wrong.",
            "a, d: seeds 1, 2 were identical. Try again.",
            "b, d: 7.5% of responses hold no answer. They count as wrong.",
            "c, d: seeds 1, 2 were identical. Try again.",
            "No place here.",
            "No place here.",
            "CRS: a, d: the ECE rests on 9 items. That is few.",
            "CRS: b, d: the ECE rests on 9 items. That is few.",
        ]
    )
    assert [(each.place, each.others) for each in found] == [
        ("a, d", ["b, d (7.5%)"]),
        ("a, d", ["c, d"]),
        ("", []),
        ("CRS", ["CRS (b)"]),
    ]


def test_marks_agree_with_the_findings_on_nine_real_models(report, shared):
    page = Page(report(shared / "data/archives/prompts_and_temperatures.jsonl.gz"))
    rates = {row[0].split()[1]: row[2] for row in page.rows["leaderboard"][1:]}
    assert [run for run, cell in rates.items() if "least steady" in cell] == ["llama-2-70b-chat"]
    assert "llama-2-70b-chat is the least steady" in page.text["top"]
    assert max(rates.values()) == rates["gemini-1.0-pro"]
    assert rates["gemini-1.0-pro"].endswith("inflated")
    assert page.text["top"].count("CR is inflated") == page.text["top"].count("hold no answer") == 1
    assert not [row for row in page.rows["results"] if row[-1].startswith("real")]


def test_the_replay_logs_make_a_three_arm_report(report, shared):
    page = Page(report(shared / "data/archives/lm_eval_score/replay"))
    assert sections(page) == [*THREE_ARMS[:-1], "prompts", "provenance"]
    assert {f"mmlu_pro {arm}" for arm in ("prompt", "order", "seed")} <= {
        row[0] for row in page.rows["results"]
    }


def test_the_six_published_archives_make_a_leaderboard(report, shared):
    page = Page(report(shared / "data/archives/mmlu_pro", "--parser", "logged"))
    board = page.rows["leaderboard"][1:]
    assert len(board) == 6
    assert [row[0].split()[:2] for row in board[:2]] == [
        ["1", "gemini-1.5-pro-002"],
        ["2", "DeepSeek-Coder-V2"],
    ]
    assert "engineering 142 of 969 items, cut by DeepSeek-Coder-V2" in [
        row[0] for row in page.rows["categories"]
    ]
    assert "whose gold differs" in page.text["leaderboard"]
    assert str(shared) not in page.text["top"]
