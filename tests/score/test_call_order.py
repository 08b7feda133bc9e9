"""A session's calls give the same in any order."""

import random

import pytest

from steady_eval.score import Session
from steady_eval.score.crs import reliability
from steady_eval.score.report.content import gather_evidence, summarise
from support.rows import prompt_rows, write_archive, write_jsonl

STAGED = "select (select count(*) from staged_rows), (select count(*) from staged_conditions)"


def report(session):
    summary = summarise(session, average="macro")
    return summary, gather_evidence(session, summary, average="macro")


CALLS = {
    "results": lambda session: session.results(),
    "by category": lambda session: session.results(by_category=True, average="macro"),
    "overall": lambda session: session.overall(),
    "macro overall": lambda session: session.overall(average="macro"),
    "stability": lambda session: session.stability(by_category=True),
    "warnings": lambda session: session.warnings(),
    "differences": lambda session: session.differences([("a", "b")], average="macro"),
    "view": lambda session: session.sql("from results").fetchall(),
    "reliability": lambda session: reliability(session, resamples=0),
    "ensemble": lambda session: reliability(session, resamples=0, ensembles=[["a", "b"]]),
    "report": report,
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Runs that differ in their items. Only `a` has the seed arm, and `c` has other golds in one dataset."""
    rng = random.Random(0)
    rows = [
        row
        for run, items in {"a": 8, "b": 6, "c": 4}.items()
        for dataset, arm in [("d", "prompt"), ("e", "prompt"), ("d", "seed")][: 3 if run == "a" else 2]
        for n in range(items)
        for row in prompt_rows(
            rng.choices(["B", "B", "C", None], k=2),
            item=f"q{n}",
            gold="A" if (run, dataset) == ("c", "e") else "B",
            run=run,
            dataset=dataset,
            arm=arm,
            category="xxy"[n % 3],
            confidence=rng.random(),
        )
    ]
    return write_jsonl(tmp_path_factory.mktemp("order") / "rows.jsonl", rows)


@pytest.fixture(scope="module")
def alone(path):
    found = {}
    for name, call in CALLS.items():
        with Session(path, parser="strict") as session:
            found[name] = call(session)
    return found


@pytest.mark.parametrize("names", [list(CALLS), list(reversed(CALLS))], ids=["forwards", "backwards"])
def test_each_call_gives_what_it_gives_alone(path, alone, names):
    with Session(path, parser="strict") as session:
        for name in names:
            assert CALLS[name](session) == alone[name], name


def test_a_relation_outlasts_other_calls(path, alone):
    with Session(path, parser="strict") as session:
        relation = session.sql("from results")
        session.results(by_category=True)
        summarise(session)
        assert relation.fetchall() == alone["view"]


def test_each_keep_shared_starts_from_all_rows(path):
    def items():
        return {(r.run, r.items) for r in session.results() if r.dataset == "d"}

    with Session(path, parser="strict") as session:
        staged = session.sql(STAGED).fetchall()
        first = session.keep_shared()
        assert items() == {("a", 4), ("b", 4), ("c", 4)}
        session.keep_shared(["a", "b"])
        assert items() == {("a", 6), ("b", 6)}
        assert session.sql("select count(*) from graded").fetchall() == [(48,)]
        assert session.keep_shared(["a"]) == []
        assert items() == {("a", 8)}
        assert session.keep_shared() == first
        assert session.sql(STAGED).fetchall() == staged


def test_a_report_neither_heeds_nor_undoes_keep_shared(path, alone):
    with Session(path, parser="strict") as session:
        session.keep_shared(["a", "b"])
        narrowed = session.scores()
        assert report(session) == alone["report"]
        assert session.scores() == narrowed


def test_an_unanswered_item_is_missing_again_after_a_report(tmp_path):
    for run in "ab":
        rows = write_archive(tmp_path / run)
        write_jsonl(tmp_path / run / "generations" / "a.jsonl", [row for row in rows if row["item"] != "q0"])
    with Session(tmp_path, parser="strict") as session:
        assert not any(result.missing for result in summarise(session).results)
        assert all(result.missing for result in session.results())


def test_a_log_is_compared_with_only_while_all_its_rows_count(shared, tmp_path):
    def compared():
        return any("lm-eval logged" in warning for warning in session.warnings())

    other = write_jsonl(tmp_path / "other.jsonl", prompt_rows("BC"))
    logs = shared / "data/archives/lm_eval_score/replay/agieval"
    with Session([logs, other], parser="strict", apart=True) as session:
        assert compared()
        session.keep_shared()
        assert not compared()
        session.keep_shared(every_run=False)
        assert compared()


def test_a_users_own_view_follows_the_scope(tmp_path):
    rows = [*prompt_rows("BB", run="a"), *prompt_rows("CC", "more", run="a"), *prompt_rows("BB", run="b")]
    with Session(write_jsonl(tmp_path / "rows.jsonl", rows), parser="strict") as session:
        session.sql("create view mine as select accuracy from results where run = 'a'")
        assert session.sql("from mine").fetchall() == [(0.5,)]
        session.keep_shared()
        assert session.sql("from mine").fetchall() == [(1,)]
