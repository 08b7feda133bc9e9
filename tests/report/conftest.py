import pytest

from support.reports import Page, triage_run
from support.rows import write_jsonl


@pytest.fixture
def report(steady, tmp_path):
    """Write a report of the paths, and return its file."""

    def write(*arguments):
        out = tmp_path / "report.html"
        steady("report", *arguments, "--out", out)
        return out

    return write


@pytest.fixture
def page_of(report, tmp_path):
    def read(rows, *flags):
        return Page(report(write_jsonl(tmp_path / "rows.jsonl", rows), "--parser", "strict", *flags))

    return read


@pytest.fixture(scope="session")
def builds(tmp_path_factory):
    """A baseline, and a worse build."""
    folder = tmp_path_factory.mktemp("builds")
    return triage_run(folder, "bf16", 0.95), triage_run(folder, "fp8", 0.3, quantization="fp8")


@pytest.fixture(scope="session")
def decision_file(steady, builds):
    out = builds[0].with_name("decision.html")
    flags = ("--baseline", builds[0], "--tolerance", 0.01, "--title", "Release <2.4>")
    steady("report", builds[1], *flags, "--out", out)
    return out
