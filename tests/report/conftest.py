import pytest


@pytest.fixture
def report(steady, tmp_path):
    """Write a report of the paths, and return its file."""

    def write(*arguments):
        out = tmp_path / "report.html"
        steady("report", *arguments, "--out", out)
        return out

    return write
