"""deploy/steady.sbatch as it is shipped, under a real Slurm, with a scripted server for a model."""

import os
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from support.chat_server import chat_server, failure, seeded_answer
from support.runs import expected_keys, manifest_of, records_in, rows_of
from support.slurm import slurm, wait_for

SCRIPT = Path(__file__).parents[2] / "deploy/steady.sbatch"
# What NVIDIA's launcher of 2025 does to a program: one rank runs it, split at spaces and without Slurm's
# variables. The launcher then exits with 0, unless the program failed: then nothing stops its workers.
LAUNCHER = """#!/bin/bash
echo "$SLURMD_NODENAME" >> ranks
[ "$SLURM_PROCID" = 0 ] || exit 0
unset "${!SLURM_@}"
$* || sleep 600
"""
SYSTEM = "Don't  say $HOME;\nbe brief."


@pytest.fixture(scope="module")
def cluster():
    with slurm() as run:
        yield run


@pytest.fixture
def server():
    with chat_server() as script:
        yield script


@pytest.fixture
def submit(cluster, server, questions, out, tmp_path):
    (tmp_path / "trtllm-llmapi-launch").write_text(LAUNCHER)
    (tmp_path / "trtllm-llmapi-launch").chmod(0o755)
    path = os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.environ["PATH"]])

    def call(options, *flags, **env):
        flags = ("--engine", "openai", "--base-url", server.url, "--model", "m", "--arms", "order", *flags)
        command = (
            "sbatch",
            "--parsable",
            *options.split(),
            SCRIPT,
            "--dataset",
            questions,
            "--out",
            out,
            *flags,
        )
        # Slurm is not always built with PMIx, which only the real launcher needs.
        job = cluster(*command, env={"PATH": path, "STEADY_SRUN": "--mpi=none", **env}, cwd=tmp_path)

        def ending():
            """Each task's state, exit status and number of restarts."""
            wait_for(lambda: not cluster("squeue", "--noheader"))
            lines = cluster("scontrol", "show", "job", job).split("\n\nJobId")
            tasks = [dict(word.partition("=")[::2] for word in line.split()) for line in lines]
            tasks.sort(key=lambda task: task["ArrayTaskId"])
            return [
                (task["JobState"], int(task["ExitCode"].split(":")[0]), int(task["Restarts"]))
                for task in tasks
            ]

        return SimpleNamespace(
            id=job, ending=ending, log=lambda task: (tmp_path / f"steady-{job}_{task}.log").read_text()
        )

    return call


@pytest.fixture
def held(server):
    """Set it to let the server answer about one question."""
    release = threading.Event()
    server.answer = lambda body: ("thing 4?" not in str(body) or release.wait(300)) and seeded_answer(body)
    yield release
    release.set()


def shards_in(out):
    return sorted(path.name.partition(".")[0] for path in (out / "writers").iterdir())


def test_an_array_writes_one_run(submit, out):
    job = submit("--array=1-3", "--system", SYSTEM)
    assert job.ending() == [("COMPLETED", 0, 0)] * 3, job.log(1)
    assert set(rows_of(out)) == expected_keys(out)
    assert shards_in(out) == [f"shard-{index}-of-3" for index in range(3)]
    assert manifest_of(out)["settings"]["system"] == SYSTEM


def test_a_task_near_its_time_limit_is_requeued_alone_and_carries_on(submit, cluster, held, out):
    job = submit("--array=0-1")
    wait_for(lambda: len(records_in(out / "generations")) == 46)
    wait_for(lambda: len(cluster("squeue", "--noheader").splitlines()) == 1)
    task = cluster("squeue", "--noheader", "--format=%K")
    cluster("scontrol", "update", f"JobId={job.id}_{task}", "TimeLimit=2")  # so Slurm's next round signals it
    wait_for(lambda: "Stopped. Finished rows are saved" in job.log(task))
    held.set()
    assert sorted(job.ending()) == [("COMPLETED", 0, 0), ("COMPLETED", 0, 1)], job.log(task)
    assert "The time limit is near" in job.log(task)
    assert "written already: 4 requests to make" in job.log(task)
    assert set(rows_of(out)) == expected_keys(out)
    assert {name[-4:] for name in shards_in(out)} == {"of-2"}


def test_a_preempted_task_carries_on_and_its_requeues_are_bounded(submit, cluster, held, out):
    job = submit("--array=0", STEADY_REQUEUES="1")
    wait_for(lambda: len(records_in(out / "generations")) == 46)
    cluster("scontrol", "requeue", job.id)
    wait_for(lambda: "46 of them written already" in job.log(0))
    cluster("scancel", "--batch", "--signal=USR1", job.id)
    held.set()
    assert job.ending() == [("COMPLETED", 0, 1)], job.log(0)
    assert set(rows_of(out)) == expected_keys(out)


@pytest.mark.parametrize("nodes", [1, 2])
def test_the_task_fails_with_the_status_of_steady(submit, server, nodes):
    assert submit(f"--array=0 --nodes={nodes}", "--limit", 0).ending() == [("FAILED", 2, 0)]
    server.answer = lambda body: failure(400) if "thing 4?" in str(body) else seeded_answer(body)
    assert submit(f"--array=0 --nodes={nodes}").ending() == [("FAILED", 1, 0)]


def test_one_model_over_two_nodes_goes_through_the_launcher(submit, out, tmp_path):
    job = submit("--array=0-1 --nodes=2 --ntasks-per-node=2 --gpus-per-node=2", "--system", SYSTEM)
    assert job.ending() == [("COMPLETED", 0, 0)] * 2, job.log(0)
    assert sorted((tmp_path / "ranks").read_text().split()) == ["one"] * 4 + ["two"] * 4
    assert shards_in(out) == ["shard-0-of-2", "shard-1-of-2"]
    assert set(rows_of(out)) == expected_keys(out)
    assert manifest_of(out)["settings"]["system"] == SYSTEM
    assert list(tmp_path.glob(".steady-job.*")) == []


def test_one_model_over_the_gpus_of_one_node_does_too(submit, out, tmp_path):
    job = submit("--array=0 --ntasks-per-node=2 --gpus-per-node=2")
    assert job.ending() == [("COMPLETED", 0, 0)], job.log(0)
    assert len((tmp_path / "ranks").read_text().split()) == 2
    assert set(rows_of(out)) == expected_keys(out)
