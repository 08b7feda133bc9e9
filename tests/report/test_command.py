import json
from pathlib import Path

import pytest

from support.instant_engine import InstantEngine
from support.reliability import likelihood_rows
from support.reports import Page, full_rows, graded_rows
from support.rows import write_archive, write_jsonl


@pytest.fixture
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_jsonl(
        tmp_path / "rows.jsonl", graded_rows("a|b", [1, 0, 1, 1]) + graded_rows("<i>", [1, 0, 0, 1])
    )


def test_the_default_is_report_html_and_a_folder_can_be_reported_again(steady, rows):
    for _ in range(2):
        result = steady("report", ".")
    assert result.stdout == ""
    assert Path("report.html").read_text(encoding="utf-8").lstrip().startswith("<!doctype html>")
    assert sorted(path.name for path in Path().iterdir()) == ["report.html", "rows.jsonl"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--out", "rows.jsonl"), "must end with .html"),
        (("--out", "card.html", "--format", "markdown"), "must end with .md"),
        (("--out", "absent/report.html"), "folder does not exist"),
        (("--reference-ece", "0"), "--reference-ece"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(steady, rows, flags, message):
    before = rows.read_bytes()
    assert message in steady("report", rows, *flags, status=2).stderr
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"rows.jsonl": before}


def test_an_input_is_never_overwritten(steady, rows):
    before = rows.rename("rows.html").read_bytes()
    assert "would be overwritten" in steady("report", "rows.*", "--out", "rows.html", status=2).stderr
    assert Path("rows.html").read_bytes() == before


def test_a_failed_write_leaves_the_earlier_report(steady, rows, monkeypatch):
    def fill_the_disk(path, data):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    Path("card.md").write_text("earlier")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    assert "No space left" in steady("report", rows, "--out", "card.md", status=2).stderr
    assert Path("card.md").read_text() == "earlier"
    assert sorted(path.name for path in Path().iterdir()) == ["card.md", "rows.jsonl"]


def test_markdown_is_printed_or_written_and_names_stay_text(steady, rows):
    card = steady("report", rows, "--format", "markdown").stdout
    assert "| 1-2 | a\\|b | 75.0 (" in card
    assert "| 1-2 | \\<i\\> | 50.0 (" in card
    assert "4 shared items" in card
    steady("report", rows, "--out", "card.md")
    assert Path("card.md").read_text(encoding="utf-8") == card


def test_a_model_card_has_each_arm_the_method_and_the_warnings(steady, tmp_path):
    path = write_jsonl(tmp_path / "rows.jsonl", full_rows("a")[1:])
    card = steady("report", path, "--format", "markdown").stdout
    for words in ("| quiz | order | 20 |", "| Overall |", "parser default (version", "1 row missing"):
        assert words in card


def test_a_model_card_has_the_composite(steady, tmp_path):
    path = write_jsonl(tmp_path / "rows.jsonl", likelihood_rows("a", items=40, passes=2))
    card = steady("report", path, "--format", "markdown", "--reference-ece", 0.5).stdout
    assert "Composite Reliability Score" in card
    assert "fixed reference ECE of 0.5" in card


def test_the_demo_writes_a_report(steady, tmp_path, monkeypatch):
    monkeypatch.setattr("steady_eval.generate.run.model.open_engine", lambda name, config: InstantEngine())
    steady("demo", "--out", tmp_path / "run")
    page = Page(tmp_path / "run" / "report.html")
    assert [row[0] for row in page.rows["results"][1:]] == ["prompt", "order", "seed"]


def test_a_model_card_gives_no_command_with_the_users_folders(steady, tmp_path):
    write_archive(tmp_path / "run")
    manifest = tmp_path / "run" / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"engine": {"engine": "transformers"}}))
    card = steady("report", tmp_path / "run", "--format", "markdown", "--reference-ece", 0.5).stdout
    assert "run has no robustness" in card
    assert str(tmp_path) not in card.replace("\\", "")


def test_a_replaced_report_keeps_its_permissions_and_its_link(steady, rows):
    Path("private.md").touch(mode=0o600)
    Path("link.md").symlink_to("private.md")
    steady("report", rows, "--out", "link.md")
    assert "Leaderboard" in Path("private.md").read_text(encoding="utf-8")
    assert Path("private.md").stat().st_mode & 0o777 == 0o600
