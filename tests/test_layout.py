"""The package's shape: which way imports run, and what a wheel carries."""

import ast
import json
import shutil
import subprocess
import sys
import zipfile
from importlib.util import resolve_name
from pathlib import Path

import pytest

from steady_eval.sql import catalog
from support.rows import prompt_rows, write_jsonl

ROOT = Path(__file__).resolve().parents[1]
MAY_IMPORT = {
    "cli": {"generate", "engines", "score", "archive", "sql", "common"},
    "generate": {"engines", "archive", "common"},
    "engines": {"common"},
    "score": {"archive", "sql", "common"},
    "archive": {"common"},
    "sql": set(),
    "common": set(),
}
NOT_IN_THE_BASE_INSTALL = {
    "torch",
    "transformers",
    "datasets",
    "pandas",
    "pyarrow",
    "scipy",
    "sklearn",
    "openai",
    "ray",
}


def imports(folder):
    for path in (ROOT / folder).rglob("*.py"):
        package = ".".join(("steady_eval", *path.relative_to(ROOT).parts[:-1]))
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{module}.{alias.name}".split(".") for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_run_one_way(folder):
    used = {parts[1] for parts in imports(folder) if parts[0] == "steady_eval"}
    assert used - {folder} <= MAY_IMPORT[folder]


@pytest.mark.parametrize("folder", ["score", "archive", "sql", "common", "cli"])
def test_the_scorer_needs_only_the_base_install(folder):
    assert not {parts[0] for parts in imports(folder)} & NOT_IN_THE_BASE_INSTALL


def test_help_loads_no_heavy_library():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "steady_eval.cli", "--help"],
        capture_output=True,
        text=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "score" in run.stdout
    assert not loaded & {"duckdb", "numpy", "rich", "sympy", "jinja2", *NOT_IN_THE_BASE_INSTALL}


def test_sql_files_have_distinct_names_and_open_with_a_comment():
    paths = list(catalog.FOLDER.rglob("*.sql"))
    assert len(paths) == len(catalog.files())
    assert [path.name for path in paths if not path.read_text(encoding="utf-8").startswith("-- ")] == []


def test_a_wheel_carries_every_file_and_scores_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in MAY_IMPORT:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    expected = {
        f"steady_eval/{path.relative_to(source).as_posix()}" for path in source.rglob("*") if path.is_file()
    }
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True, capture_output=True
    )
    with zipfile.ZipFile(next((source / "dist").glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
        wheel.extractall(site)
    rows = write_jsonl(tmp_path / "rows.jsonl", prompt_rows("BC"))
    program = "import sys, steady_eval.cli.main as cli; print(cli.__file__, file=sys.stderr); cli.main()"
    run = subprocess.run(
        [sys.executable, "-c", program, "score", rows, "--format", "json"],
        cwd=site,
        capture_output=True,
        text=True,
    )
    assert run.stderr.startswith(str(site))
    assert json.loads(run.stdout)["results"][0]["accuracy"] == 0.5
