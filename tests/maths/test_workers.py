"""The worker processes, and the cache in front of them."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from steady_eval.common.errors import SteadyError
from steady_eval.score.grading.maths import cache, pool
from support.maths import verdicts

TOWER = "9^{9^{9^9}}"
HALF = (r"\frac{x}{2}", "0.5x")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("STEADY_CACHE", str(tmp_path / "my cache?#"))
    return tmp_path / "my cache?#" / "math"


@pytest.fixture
def started(monkeypatch):
    """The workers that a test started."""
    processes = []
    popen = subprocess.Popen

    def start(*arguments, **options):
        processes.append(popen(*arguments, **options))
        return processes[-1]

    monkeypatch.setattr(pool.subprocess, "Popen", start)
    return processes


def test_a_hang_costs_one_worker_and_spoils_no_other_pair(monkeypatch, started):
    monkeypatch.setattr(pool, "CPU_SECONDS", 1.5)
    pairs = [(TOWER, "1"), (TOWER, "2"), (TOWER, "x"), HALF, ("(1 +", "1"), ("x\0", "y\n")]
    with ThreadPoolExecutor(1) as thread:
        found = thread.submit(verdicts, pairs).result()
    assert found == ["timeout", "timeout", "timeout", "equal", "error", "error"]
    assert len(started) == 2
    assert all(process.poll() is not None for process in started)


def test_a_worker_over_its_memory_is_an_error(monkeypatch):
    monkeypatch.setattr(pool, "MEMORY_BYTES", 1)
    assert verdicts([(TOWER, "1")]) == ["error"]


def test_waiting_for_a_core_does_not_count_against_the_deadline(monkeypatch):
    monkeypatch.setattr(pool, "CPU_SECONDS", 1.5)
    ask = pool._Worker.ask

    def ask_while_stopped(worker, request):
        if worker.requests:
            return ask(worker, request)
        worker._usage.suspend()
        ask(worker, request)
        for _ in range(20):
            time.sleep(0.1)
            worker.enforce_limits()
        return worker._usage.resume()

    monkeypatch.setattr(pool._Worker, "ask", ask_while_stopped)
    assert verdicts([HALF]) == ["equal"]


def test_a_worker_that_cannot_start_is_one_clear_message(monkeypatch):
    monkeypatch.setattr(pool, "_START", "import math_verify_is_missing")
    with pytest.raises(SteadyError, match=r"could not start.*math_verify_is_missing"):
        verdicts([HALF])


def test_math_verify_is_loaded_only_when_needed_and_a_broken_one_is_no_verdict(monkeypatch):
    monkeypatch.setattr(pool, "_START", "import sys; sys.modules['antlr4'] = None; " + pool._START)
    assert verdicts([HALF, (r"\sqrt{8}", r"2\sqrt{2}"), ("(x+1)^2", "x^2+2x+1")]) == ["equal"] * 3
    with pytest.raises(SteadyError, match=r"could not start.*antlr4"):
        verdicts([(r"\gcd(4, 6)", "2")])


def test_simplifying_works_though_text_is_not_evaluated():
    assert verdicts([("|x|(x+1)", "x|x|+|x|")]) == ["equal"]


def test_text_is_never_run(tmp_path):
    marker = tmp_path / "ran"
    code = f"open({str(marker)!r}, 'w')"
    answers = [
        code,
        rf"\text{{{code}}}",
        rf"\gcd({code}, 2)",
        rf"\operatorname{{{code}}}(1)",
        f"x_{{{code}}}",
    ]
    assert "equal" not in verdicts([(answer, "1") for answer in answers])
    script = (
        "import sympy; from steady_eval.score.grading.maths.expressions import forbid_evaluation\n"
        f"forbid_evaluation(); sympy.sympify({code!r})"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "never evaluated" in result.stderr
    assert not marker.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_an_unguarded_script_leaves_no_worker_behind(tmp_path, ending):
    script = tmp_path / "unguarded.py"
    script.write_text(
        "import contextlib, signal, sys\n"
        "from steady_eval.score.grading.maths import pool\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "pool.CPU_SECONDS = 1\n"
        "def report(pair, verdict): print(verdict, 'sympy' in sys.modules, flush=True)\n"
        "with contextlib.closing(pool.Pool()) as workers:\n"
        f"    workers.answer([('1', '1.0'), ('2', {TOWER!r})], report)\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"equal False\n"
        (worker,) = psutil.Process(parent.pid).children()
        time.sleep(0.2)
        parent.send_signal(getattr(signal, ending))
        parent.communicate()
    deadline = time.monotonic() + 120
    while ending == "SIGKILL" and is_alive(worker) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not is_alive(worker)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_plain_numbers_and_cached_pairs_start_no_worker(started):
    assert verdicts([("0.5", "1/2")]) == ["equal"]
    assert not started
    assert verdicts([HALF]) == verdicts([HALF]) == ["equal"]
    assert len(started) == 1


def test_a_cached_failure_is_tried_again_later(monkeypatch):
    saved = {("a", "b"): "timeout", ("a", "c"): "error", ("a", "d"): "equal"}
    cache.VerdictCache().save(list(saved.items()))
    assert cache.VerdictCache().load(list(saved)) == saved
    later = time.time() + cache.RETRY_AFTER_SECONDS + 1
    monkeypatch.setattr(cache.time, "time", lambda: later)
    assert cache.VerdictCache().load(list(saved)) == {("a", "d"): "equal"}


def test_another_version_has_its_own_cache(monkeypatch):
    cache.VerdictCache().save([(HALF, "equal")])
    monkeypatch.setattr(cache, "comparison_version", lambda: "newer")
    assert cache.VerdictCache().load([HALF]) == {}


def test_a_damaged_cache_is_replaced(folder):
    cache.VerdictCache().save([(HALF, "equal")])
    (path,) = folder.iterdir()
    path.write_bytes(b"not a database" * 500)
    assert cache.VerdictCache().load([HALF]) == {}
    cache.VerdictCache().save([(HALF, "equal")])
    assert cache.VerdictCache().load([HALF]) == {HALF: "equal"}


def test_a_cache_that_cannot_be_written_is_done_without(folder):
    folder.parent.write_text("a file where the folder should be, which stops root too")
    assert verdicts([HALF]) == ["equal"]


def test_a_user_without_a_home_does_without_a_cache(monkeypatch):
    """As in a container that runs under an id with no account."""
    for name in ("STEADY_CACHE", "XDG_CACHE_HOME", "HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pytest.importorskip("pwd"), "getpwuid", {}.__getitem__)
    assert verdicts([HALF]) == ["equal"]


def test_writers_share_a_cache():
    batches = [[((f"x{writer}", f"y{n}"), "different") for n in range(50)] for writer in range(4)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda batch: cache.VerdictCache().save(batch), batches))
    saved = {pair: verdict for batch in batches for pair, verdict in batch}
    assert cache.VerdictCache().load(list(saved)) == saved
