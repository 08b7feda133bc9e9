STATED, BOXED, WRONG = "The answer is B.", "So I get \\boxed{B}", "The answer is C."


def cells(document):
    return [
        tuple(row[key] for key in ("run", "parser", "accuracy", "rank", "moved"))
        for row in document["ranking"]
    ]


def test_several_runs_open_with_their_ranks_under_each_parser(steady, rows_file):
    paths = [
        rows_file([STATED, STATED, STATED, WRONG], "plain"),
        rows_file([BOXED, BOXED, BOXED, STATED], "boxes"),
        rows_file([STATED, WRONG, WRONG, WRONG], "weak"),
    ]
    lines = [" ".join(line.split()) for line in steady("audit", *paths).stdout.splitlines()]
    assert lines[1] == "run default rank strict rank"
    assert lines[3:7] == [
        "boxes 100.0 1 25.0 2 ↓1",
        "plain 75.0 2 75.0 1 ↑1",
        "weak 25.0 3 25.0 2 ↑1",
        "Beside default, strict moves 3 of 3 runs.",
    ]


def test_runs_are_ranked_on_the_items_that_they_share(audited, rows_file):
    whole, part = rows_file([STATED, STATED, WRONG, WRONG], "whole"), rows_file([STATED, BOXED], "part")
    document = audited(whole, part, "--parser", "strict")
    assert cells(document) == [("whole", "strict", 1, 1, 0), ("part", "strict", 0.5, 2, 0)]
    assert [(row["items"], row["accuracy"]) for row in document["results"]] == [(2, 0.5), (4, 0.5)]
    assert "In the ranking of runs" in " ".join(document["warnings"])


def test_a_run_without_a_log_or_a_rival_moves_no_other(audited, rows_file):
    paths = [
        rows_file([STATED, STATED], "a"),
        rows_file([{"response": text, "logged_answer": text[-2]} for text in (STATED, WRONG)], "b"),
        rows_file([{"response": WRONG, "logged_answer": "C"}] * 2, "c"),
        rows_file([{"response": STATED, "dataset": "other"}], "d"),
    ]
    found = cells(audited(*paths, "--parser", "default", "--parser", "logged"))
    assert found[1:6:2] == [
        ("a", "logged", None, None, None),
        ("b", "logged", 0.5, 1, 0),
        ("c", "logged", 0, 2, 0),
    ]
    assert found[6] == ("d", "default", 1, None, None)
