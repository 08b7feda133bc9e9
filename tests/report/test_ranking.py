import json
import random

import pytest

from steady_eval.score import Session, score
from steady_eval.score.report.content import summarise
from steady_eval.score.report.ranking import NEIGHBOURS, rank
from support.reliability import likelihood_rows
from support.reports import Page, full_rows, graded_rows
from support.rows import write_archive, write_jsonl


@pytest.fixture
def summary_of(tmp_path):
    def build(*runs, **options):
        path = write_jsonl(tmp_path / "rows.jsonl", [row for run in runs for row in run])
        with Session(path, parser="strict") as session:
            return summarise(session, **options)

    return build


def ranks(summary):
    return [{row.run: row.rank for row in board.standings} for board in summary.boards if board.is_ranked]


def right(count, of=100):
    return [n < count for n in range(of)]


def test_runs_tie_where_the_difference_is_noise(summary_of):
    summary = summary_of(
        *(graded_rows(run, right(n)) for run, n in {"a": 20, "b": 60, "c": 61, "d": 95}.items())
    )
    assert ranks(summary) == [{"d": "1", "c": "2–3", "b": "2–3", "a": "4"}]
    assert [row.tied_with for row in summary.boards[0].standings] == [[], ["b"], ["c"], []]


def test_ties_rest_on_paired_differences_and_not_on_overlapping_intervals(summary_of):
    summary = summary_of(graded_rows("a", right(50)), graded_rows("b", right(60)))
    better, worse = (row.overall for row in summary.boards[0].standings)
    assert better.accuracy_low < worse.accuracy_high
    assert ranks(summary) == [{"b": "1", "a": "2"}]


def test_ties_do_not_chain(summary_of):
    summary = summary_of(*(graded_rows(run, right(n)) for run, n in {"a": 50, "b": 55, "c": 60}.items()))
    assert ranks(summary) == [{"c": "1–2", "b": "1–3", "a": "2–3"}]


@pytest.mark.parametrize("items", [4, 40])
def test_every_tie_agrees_with_the_paired_test(tmp_path, items):
    generator = random.Random(items)
    rows = [
        r for n in range(9) for r in graded_rows(f"m{n}", [generator.random() < n / 8 for _ in range(items)])
    ]
    with Session(write_jsonl(tmp_path / "rows.jsonl", rows), parser="strict") as session:
        standings = summarise(session).boards[0].standings
        pairs = [(a.run, b.run) for a in standings for b in standings if a is not b]
        tested = [d for d in session.differences(pairs) if d.dataset is None]
    ties = {(row.run, other) for row in standings for other in row.tied_with}
    assert ties == {(d.run_a, d.run_b) for d in tested if not d.accuracy.is_real_among(36)}


def test_equal_models_are_seldom_told_apart(tmp_path):
    """Sixty leaderboards of eight runs. Without a correction, half would rank some pair."""
    generator = random.Random(0)
    groups = [[f"m{board}-{n}" for n in range(8)] for board in range(60)]
    rows = [
        row
        for group in groups
        for run in group
        for row in graded_rows(run, [generator.random() < 0.5 for _ in range(40)], dataset=group[0])
    ]
    with Session(write_jsonl(tmp_path / "rows.jsonl", rows), parser="strict") as session:
        boards = rank(session, groups, session.results(), None)
    assert sum(any(row.rank != "1–8" for row in board.standings) for board in boards) <= 5


def test_only_shared_items_count_and_the_rest_are_stated(summary_of):
    a = graded_rows("a", right(10, of=20) + [True] * 80, question="Same?")
    b = graded_rows("b", right(15, of=20), question="Same?")
    b[18]["question"], b[19]["gold"] = "Other?", "C"
    summary = summary_of(a, b)
    [board] = summary.boards
    assert board.items == {"quiz": 18}
    assert {row.run: row.overall.accuracy for row in board.standings} == pytest.approx(
        {"b": 15 / 18, "a": 10 / 18}
    )
    stated = " ".join(summary.exclusions)
    for words in ("80 items that not every run has", "different question", "gold differs", "the 20 of b"):
        assert words in stated


def test_an_arm_that_one_run_lacks_is_shown_but_not_counted(summary_of):
    summary = summary_of(full_rows("a"), [row for row in full_rows("b") if row["arm"] == "prompt"])
    accuracy = {(result.run, result.arm): result.accuracy for result in summary.results}
    assert set(accuracy) == {("a", "prompt"), ("a", "order"), ("a", "seed"), ("b", "prompt")}
    for row in summary.boards[0].standings:
        assert row.overall.accuracy == pytest.approx(accuracy[row.run, "prompt"])
    assert "not counted in the ranking: quiz / order and quiz / seed" in summary.exclusions[0]


@pytest.mark.parametrize(
    "apart", [{"dataset": "other"}, {"first": 1000}, {"variant": "other"}, {"arm": "other"}, {"gold": "C"}]
)
def test_a_run_with_nothing_in_common_is_not_ranked_and_costs_the_others_nothing(summary_of, apart):
    odd = graded_rows("odd", right(50), **apart)
    alone = summary_of(graded_rows("a", right(30)), odd)
    assert ranks(alone) == []
    assert {result.run: (result.items, result.accuracy) for result in alone.results} == {
        "a": (100, 0.3),
        "odd": (100, 0.5),
    }
    among = summary_of(graded_rows("a", right(30)), graded_rows("b", right(70)), odd)
    assert ranks(among) == [{"b": "1", "a": "2"}]
    assert [result.items for result in among.results] == [100, 100, 100]


def test_unrelated_sets_with_the_same_ids_are_not_ranked_on_golds_that_match_by_luck(summary_of):
    a, b = (graded_rows(run, right(50), options=None) for run in "ab")
    for n, row in enumerate(b):
        row["gold"] = "ABCD"[n % 4]
    assert ranks(summary_of(a, b)) == []


def test_each_group_of_runs_gets_its_own_leaderboard(summary_of):
    summary = summary_of(
        *(graded_rows(run, right(n)) for run, n in {"a": 20, "b": 60, "c": 90}.items()),
        *(graded_rows(run, right(n), dataset="other") for run, n in {"x": 99, "y": 10}.items()),
    )
    assert ranks(summary) == [{"c": "1", "b": "2", "a": "3"}, {"x": "1", "y": "2"}]


def test_the_average_decides_the_order(summary_of):
    a, b = graded_rows("a", right(80)), graded_rows("b", [n >= 50 for n in range(100)])
    for row in a + b:
        row["category"] = "small" if int(row["item"][1:]) >= 90 else "large"
    assert summary_of(a, b).runs == ["a", "b"]
    assert summary_of(a, b, average="macro").runs == ["b", "a"]


def test_a_lone_run_has_the_figures_of_steady_score_even_if_incomplete(tmp_path):
    path = write_jsonl(
        tmp_path / "rows.jsonl", full_rows("a")[1:] + likelihood_rows("a", dataset="other", items=8)
    )
    with Session(path) as session:
        summary = summarise(session)
    scores = score(path)
    assert summary.results == scores.results
    assert set(summary.warnings) >= set(scores.warnings)
    assert [summary.boards[0].standings[0].overall] == scores.overall


def test_archives_warn_of_other_settings_and_of_a_run_without_rows(tmp_path, report):
    for run, system in (("a", None), ("b", "Be brief."), ("empty", None)):
        write_archive(tmp_path / run)
        path = tmp_path / run / "manifest.json"
        path.write_text(json.dumps({**json.loads(path.read_text()), "settings": {"system": system}}))
    (tmp_path / "empty" / "generations" / "a.jsonl").write_text("")
    page = Page(report(tmp_path / "a", tmp_path / "b", tmp_path / "empty"))
    assert [row[0] for row in page.rows["leaderboard"][1:3]] == ["1–2 a tied with b", "1–2 b tied with a"]
    assert "Not fully comparable: a and b differ in settings.system" in page.text["top"]
    assert "empty" in page.text["top"]
    assert "Be brief." in page.text["provenance"]


def test_a_short_run_is_named_in_the_rows_that_it_cuts_and_all_items_undoes_the_cut(page_of):
    rows = [
        {**row, "category": "hard" if int(row["item"][1:]) >= 20 else "easy"}
        for run, verdicts in (
            ("a", right(20, of=60)),
            ("b", right(15, of=20) + [True] * 40),
            ("c", right(18, of=24)),
        )
        for row in graded_rows(run, verdicts)
    ]
    page = page_of(rows)
    board = {row[0].split()[1]: row for row in page.rows["leaderboard"][1:]}
    assert "on 24 of its 60 items" in board["a"][0]
    assert (board["a"][1][:4], board["a"][3]) == ("83.3", "33.3")
    assert page.rows["categories"][2][0] == "hard 4 of 40 items, cut by c"
    assert "and c only 24" in page.text["top"]
    whole = page_of(rows, "--all-items").rows["leaderboard"][1:]
    assert [(row[0].split()[1], row[1][:4]) for row in whole] == [("b", "91.7"), ("c", "75.0"), ("a", "33.3")]
    assert whole[1][0] == "1–2 c tied with b 24 items"
    assert whole[1][2].endswith("over a")


def test_the_leaderboard_takes_cr_from_the_arms_that_have_one(summary_of):
    rows = [row for run in "ab" for row in full_rows(run, prompts=1) if row["arm"] != "order"]
    summary = summary_of(rows)
    seeded = {result.run: result.cr for result in summary.results if result.arm == "seed"}
    assert {run: row.steadiness.cr for run, row in summary.standings.items()} == pytest.approx(seeded)


def test_the_pairs_tested_grow_with_the_runs_and_not_with_their_square(summary_of, monkeypatch):
    tested = []
    monkeypatch.setattr(Session, "differences", lambda self, pairs, average: tested.extend(pairs) or [])
    [board] = summary_of(*(graded_rows(f"m{n}", right(2, of=4)) for n in range(200))).boards
    assert 200 < len(tested) <= 200 * (NEIGHBOURS + 1)
    assert {row.rank for row in board.standings} == {"1–200"}
