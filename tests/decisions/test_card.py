"""What `steady score` says around its figures."""

import json

from steady_eval.score import score
from steady_eval.score.metrics.caveats import differences_from_logs
from steady_eval.score.readers.base import LoggedFigure
from support.rows import prompt_rows, write_archive


def test_markdown_names_the_model_the_parser_and_the_warnings(steady, tmp_path):
    run = tmp_path / "run"
    write_archive(run, answer=lambda *_: None)
    manifest = json.loads((run / "manifest.json").read_text())
    (run / "manifest.json").write_text(json.dumps(manifest | {"engine": {"model": "o/m", "revision": "abc"}}))
    with (run / "generations" / "a.jsonl").open("a") as stream:
        stream.write('{"item')
    card = steady("score", run, "--parser", "strict", "--details", "--format", "markdown").stdout
    assert "parser strict (version" in card
    assert "run: model o/m, revision abc." in card
    assert "and not one answer (no answer" in card
    assert card.count("hold no answer") == 1  # the three arms share a warning
    assert "last line is incomplete" in card
    assert str(run) not in card


def test_names_open_no_heading_and_make_no_link(steady, saved):
    rows = saved("rows", prompt_rows("B", run="# http://a www.b"))
    card = steady("crs", rows, "--parser", "strict", "--format", "markdown").stdout
    assert "\n" + r"\# http\://a www\.b has no" in card


def test_differences_from_a_log_make_one_warning(saved):
    rows = prompt_rows("BB", dataset="d") + prompt_rows("BC", dataset="e")
    results = score(saved("rows", rows), parser="strict").results
    logged = [LoggedFigure(each.run, each.dataset, each.arm, "cr", 0.9) for each in results]
    [warning] = differences_from_logs(results, logged)
    assert "e, prompt: CR is 0.0000 here, and lm-eval logged 0.9000. That is the widest gap of 2." in warning
