"""The package's shape: which way imports run, and what a wheel carries."""

import ast
import json
import shutil
import subprocess
import sys
import zipfile
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

from steady_eval.sql import catalog
from support.rows import prompt_rows, write_jsonl

ROOT = Path(__file__).resolve().parents[1]
MAY_IMPORT = {
    "cli": {"gate", "generate", "engines", "score", "archive", "sql", "common"},
    "gate": {"generate", "engines", "score", "archive", "sql", "common"},
    "generate": {"engines", "archive", "common"},
    "engines": {"common"},
    "score": {"archive", "sql", "common"},
    "archive": {"common"},
    "sql": set(),
    "common": set(),
}
# Each part of generate/ may import only those before it.
GENERATE = ["settings", "decoding", "reporter", "datasets", "prompts", "arms", "run", "api", "throughput"]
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


def files_in(folder):
    """By the name that each is imported under. A folder's name stands for its `__init__.py`."""
    for path in (ROOT / folder).rglob("*.py"):
        parts = path.relative_to(ROOT).with_suffix("").parts
        yield ".".join(("steady_eval", *parts)).removesuffix(".__init__"), path


def imports_of(path):
    """Wherever they stand: in functions and under TYPE_CHECKING too."""
    package = ".".join(("steady_eval", *path.relative_to(ROOT).parts[:-1]))
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def imports(folder):
    return [name.split(".") for _, path in files_in(folder) for name in imports_of(path)]


def circle_in(folders):
    """The files of one circle of imports, or None."""
    files = {name: path for folder in folders for name, path in files_in(folder)}
    graph = {
        name: {used if used in files else used.rpartition(".")[0] for used in imports_of(path)}
        for name, path in files.items()
    }
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return None


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_run_one_way(folder):
    used = {parts[1] for parts in imports(folder) if parts[0] == "steady_eval"}
    assert used - {folder} <= MAY_IMPORT[folder]


def test_the_parts_of_generate_import_in_order():
    for name, path in files_in("generate"):
        for part in name.split(".")[2:3]:
            used = {
                each.split(".")[2] for each in imports_of(path) if each.startswith("steady_eval.generate.")
            }
            assert used <= set(GENERATE[: GENERATE.index(part) + 1]), name


def test_no_files_import_each_other_in_a_circle():
    assert circle_in(MAY_IMPORT) is None


@pytest.mark.parametrize(
    "closing",
    [
        "from .one import name",
        "import steady_eval.planted.one",
        "def later():\n    from . import one",
        "if TYPE_CHECKING:\n    from ..planted.one import Name",
    ],
)
def test_a_planted_circle_is_found(tmp_path, monkeypatch, closing):
    monkeypatch.setitem(globals(), "ROOT", tmp_path)
    (tmp_path / "planted" / "two").mkdir(parents=True)
    (tmp_path / "planted" / "one.py").write_text("from .two import name")
    (tmp_path / "planted" / "two" / "__init__.py").write_text("from ..three import name")
    assert circle_in(["planted"]) is None
    (tmp_path / "planted" / "three.py").write_text(closing)
    assert {name.rpartition(".")[2] for name in circle_in(["planted"])} == {"one", "two", "three"}


@pytest.mark.parametrize("folder", ["score", "archive", "sql", "common", "cli", "gate"])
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


def test_scoring_plain_choices_loads_no_library_that_it_does_not_use(tmp_path):
    rows = write_jsonl(tmp_path / "rows.jsonl", prompt_rows("BC"))
    command = [sys.executable, "-X", "importtime", "-m", "steady_eval.cli", "score", rows, "--format", "json"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "duckdb" in loaded
    assert not loaded & {"numpy", "chardet", "rich", "sympy", "jinja2", *NOT_IN_THE_BASE_INSTALL}


def test_sql_files_have_distinct_names_and_open_with_a_comment():
    paths = list(catalog.FOLDER.rglob("*.sql"))
    assert len(paths) == len(catalog.files())
    assert [path.name for path in paths if not path.read_text(encoding="utf-8").startswith("-- ")] == []


def test_the_container_recipe_copies_every_folder():
    lines = (ROOT / "deploy/Dockerfile").read_text().splitlines()
    assert [folder for folder in MAY_IMPORT if f"COPY {folder} {folder}" not in lines] == []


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
