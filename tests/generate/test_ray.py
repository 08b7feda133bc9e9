"""The pool on a real local Ray cluster."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

from steady_eval.common.errors import InputError, SteadyError
from steady_eval.engines.base import LikelihoodRequest, Prompt
from steady_eval.engines.ray_pool import RayPool, _layout
from support.instant_engine import InstantEngine, mortal_engine, refusing_engine
from support.runs import rows_of, write_records

ray = pytest.importorskip("ray")
psutil = pytest.importorskip("psutil")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The pool that started the cluster, the folder in which its replicas leave marks, and its notes."""
    folder, notes = tmp_path_factory.mktemp("marks"), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
        with RayPool(partial(mortal_engine, folder), "local", replicas=2, note=notes.append) as pool:
            yield pool, folder, notes
    assert not ray.is_initialized()


def test_a_killed_worker_costs_no_row_and_doubles_none(cluster, run, out, tmp_path):
    pool, folder, notes = cluster
    summary = run(pool)
    run(out=tmp_path / "alone")
    assert (folder / "killed").exists()
    assert any("A replica was lost" in note for note in notes)
    assert len(list(folder.glob("*.worked"))) >= 2
    assert summary.failed == 0
    assert rows_of(out) == rows_of(tmp_path / "alone")


def test_likelihoods_pass_through(cluster):
    requests = [LikelihoodRequest(size, Prompt(text="?"), ("x" * size,)) for size in range(100)]
    results = sorted((result.id, *result.logprobs) for result in cluster[0].loglikelihood(requests))
    assert results == [(size, -size) for size in range(100)]


def test_arms_that_score_and_prepare_give_the_same_rows(cluster, run, out, questions, tmp_path):
    facts = write_records(tmp_path / "facts.jsonl", [{"question": "Who?", "answer": "Ann", "kind": "qa"}])
    options = {"datasets": [questions, facts], "arms": "protocol,format,clean,dropout"}
    run(cluster[0], **options)
    run(out=tmp_path / "alone", **options)
    assert rows_of(out) == rows_of(tmp_path / "alone")


def test_a_local_cluster_keeps_to_itself(cluster):
    children = psutil.Process().children(recursive=True)
    listening, commands = set(), []
    for process in children:
        with suppress(psutil.NoSuchProcess):
            listening |= {each.laddr.ip for each in process.net_connections() if each.status == "LISTEN"}
            commands += process.cmdline()
    assert listening
    assert listening <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert not any(word.endswith("dashboard.py") for word in commands)


def test_a_replica_that_cannot_start_says_why(cluster, monkeypatch):
    monkeypatch.setattr("steady_eval.engines.ray_pool._layout", lambda *_: (1, {"num_cpus": 0}))
    with pytest.raises(InputError, match="No such model"):
        RayPool(refusing_engine, "local")
    assert ray.is_initialized()


def test_an_engine_that_keeps_failing_ends_the_run(cluster, run, monkeypatch):
    monkeypatch.setattr("steady_eval.engines.ray_pool._layout", lambda *_: (1, {"num_cpus": 0}))
    monkeypatch.setattr(RayPool, "_replacements", 1)
    broken = partial(InstantEngine, fails=lambda prompt: 1 / 0)
    with (
        RayPool(broken, "local") as pool,
        pytest.raises(SteadyError, match=r"Every Ray .* ZeroDivisionError"),
    ):
        run(pool)


def test_a_cluster_that_does_not_start_gets_one_message(monkeypatch):
    def time_out(ray):
        raise Exception("The current node timed out during startup.")

    monkeypatch.setattr(ray, "is_initialized", lambda: False)
    monkeypatch.setattr("steady_eval.engines.ray_pool._start_local", time_out)
    with pytest.raises(InputError, match=r"--ray local: could not start .* timed out"):
        RayPool(InstantEngine, "local")


def nodes(*resources):
    return [{"Alive": True, "Resources": each} for each in resources]


def test_one_replica_for_each_group_of_gpus_on_a_node():
    cluster = nodes({"CPU": 4}, {"CPU": 64, "GPU": 8}, {"CPU": 12, "GPU": 3})
    assert _layout(cluster, None, 2) == (5, {"num_gpus": 2, "num_cpus": 12})
    assert _layout(cluster, 3, 1)[0] == 3
    for replicas, gpus in ((6, 2), (None, 16)):
        with pytest.raises(InputError, match="has room for"):
            _layout(cluster, replicas, gpus)
