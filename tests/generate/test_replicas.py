"""The pool of processes on one machine."""

import os
import signal
import subprocess
import sys
from functools import partial

import psutil
import pytest

from steady_eval.common.errors import InputError, SteadyError
from steady_eval.engines.base import LikelihoodRequest, Prompt, Request
from steady_eval.engines.process_pool import ProcessPool, share_machine
from support.instant_engine import InstantEngine, mortal_engine, ranked_engine, refusing_engine, worker_engine
from support.runs import rows_of


def test_a_killed_process_costs_no_row_and_doubles_none(run, out, tmp_path):
    notes = []
    with ProcessPool(partial(mortal_engine, tmp_path), [{}, {}], note=notes.append) as pool:
        assert run(pool).failed == 0
    run(out=tmp_path / "alone")
    assert any("status -9" in note for note in notes)
    assert rows_of(out) == rows_of(tmp_path / "alone")
    pids = [int(mark.stem) for mark in tmp_path.glob("*.worked")]
    assert len(pids) >= 2 and not any(map(psutil.pid_exists, pids))


def test_an_abandoned_call_answers_no_later_one():
    with ProcessPool(InstantEngine) as pool:
        next(pool.generate(Request(n, Prompt(text="old"), 1) for n in range(10**6)))
        (new,) = pool.generate([Request(3, Prompt(text="new"), 1)])
        (scores,) = pool.loglikelihood([LikelihoodRequest(3, Prompt(text="?"), ("xx",))])
    assert (new.prompt_text, scores.logprobs) == ("new", (-2,))


def test_a_replica_that_cannot_start_says_why():
    with pytest.raises(InputError, match="No such model"):
        ProcessPool(refusing_engine)
    with pytest.raises(SteadyError, match="ended with status 1"):
        ProcessPool(partial(int, "x"), replacements=0)


def has_ended(process):
    try:
        process.wait(2)
    except psutil.TimeoutExpired:
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_each_has_its_own_gpus_and_its_workers_end_with_it(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,GPU-6a, 7")
    with ProcessPool(worker_engine, share_machine(2, 2, 4)) as pool:
        nodes = [each["node"] for each in pool.describe().environment["replicas"]]
        workers = [psutil.Process(pid) for _, pid in nodes]
    assert {gpus for gpus, _ in nodes} == {"4,5", "GPU-6a,7"}
    assert all(map(has_ended, workers))
    with pytest.raises(InputError, match="needs 6 GPUs, and it sees 4"):
        share_machine(3, 2, 4)


def test_no_replica_claims_its_callers_mpi_rank(monkeypatch):
    for name in ("PMIX_RANK", "PMI_FD", "OMPI_COMM_WORLD_RANK", "OMPI_ALLOW_RUN_AS_ROOT"):
        monkeypatch.setenv(name, "1")
    with ProcessPool(ranked_engine) as pool:
        assert pool.describe().environment["replicas"][0]["node"] == ["OMPI_ALLOW_RUN_AS_ROOT"]
    monkeypatch.setenv("TLLM_SPAWN_PROXY_PROCESS", "1")
    with pytest.raises(InputError, match="trtllm-llmapi-launch"):
        share_machine(2, 1, 2)


def test_replicas_end_when_their_caller_is_killed():
    program = (
        "from steady_eval.engines.process_pool import ProcessPool; from support.instant_engine import *;"
        "pool = ProcessPool(InstantEngine); print(flush=True); input()"
    )
    variables, pipe = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}, subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", program], stdin=pipe, stdout=pipe, env=variables) as caller:
        caller.stdout.readline()
        (replica,) = psutil.Process(caller.pid).children()
        caller.send_signal(signal.SIGKILL)
    assert any(has_ended(replica) for _ in range(10))
