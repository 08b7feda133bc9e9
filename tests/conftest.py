from pathlib import Path

import pytest
from click.testing import CliRunner

from steady_eval.cli.main import main

SHARED = Path(__file__).resolve().parents[2] / "shared"

# What `make quick` leaves out, by the start of its path, along with every test that reads ../shared.
NEED_A_MODEL_SERVER_OR_BROWSER = [
    "engines/",
    *(
        f"generate/test_{name}"
        for name in ("command", "dry", "perturb_a", "prefetch", "ray", "reliability", "slurm")
    ),
    "report/test_browser",
    "view/test_browser",
]
# Simulations, and files that score many inputs, at most of a second each.
LONG = [
    *("audit/test_audit", "audit/test_labels", "audit/test_sql", "crs/test_composite", "generate/test_kills"),
    *(f"decisions/test_{name}" for name in ("check", "intervals", "permissions", "stability")),
    *("decisions/test_sources", "decisions/test_verdicts", "gate/test_guide", "gate/test_live"),
    *("maths/test_plain", "maths/test_workers", "parse/test_mcq_properties", "readers/test_lm_eval_profile"),
    *(f"audit/test_{name}" for name in ("functions", "proposals", "ranking")),
    "report/",
    "view/",
    "test_guide",
    "common/test_remote",
    *(f"score/test_{name}" for name in ("archives", "call_order", "one_way_in", "properties", "same_bytes")),
    "score/test_uncertainty",
]


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run only the tests of `make quick`")


def pytest_ignore_collect(collection_path, config):
    left_out = tuple(str(Path(__file__).parent / start) for start in NEED_A_MODEL_SERVER_OR_BROWSER + LONG)
    return (
        config.getoption("--quick")
        and collection_path.is_file()
        and str(collection_path).startswith(left_out)
    ) or None


@pytest.fixture(scope="session")
def shared(request):
    """The folder of real benchmarks and archives beside the checkout."""
    if request.config.getoption("--quick"):
        pytest.skip("real data takes long")
    if not (SHARED / "data").is_dir():
        pytest.skip("../shared is absent")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STEADY_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def steady():
    """Run a command in this process and insist on its exit status."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
