"""Real processes, stopped by real signals, must leave a run that the same call finishes."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

from support.runs import expected_keys, manifest_of, rows_of, write_records

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and POSIX signals")

# Each child is forked after the imports, which makes hundreds of kills affordable. It dies at a drawn
# step: a line of the archive's code, or a write, of which only a drawn part then reaches the file.
KILLER = """
import json, os, random, signal, sys
from steady_eval.archive import disk, manifest
from steady_eval.cli.commands.generate import resumable
from steady_eval.common.errors import SteadyError
from steady_eval.generate import generate
from steady_eval.generate.run import locks, resume, rows, session
from support.instant_engine import InstantEngine

session.check_seeds = lambda engine: []
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
traced = {module.__file__ for module in (disk, manifest, locks, resume, rows)}
trials, options = map(json.loads, sys.argv[1:])

def die_at(stop, kind, step):
    def due():
        nonlocal step
        step -= 1
        return step == 0

    def trace(frame, event, argument):
        if frame.f_code.co_filename not in traced or frame.f_code.co_name[0] == "<":
            return None
        if event == "line" and due():
            os.kill(os.getpid(), stop)
        return trace

    def write(descriptor, data, whole=os.write):
        if due():
            whole(descriptor, data[: random.Random(len(data)).choice([1, len(data) // 2, len(data) - 1])])
            os.kill(os.getpid(), stop)
        return whole(descriptor, data)

    if kind == "line":
        sys.settrace(trace)
    else:
        os.write = write

statuses = []
for out, shard, *death in trials:
    if not (child := os.fork()):
        try:
            with resumable():
                die_at(*death)
                generate(InstantEngine(), out=out, shard=shard, progress=False, **options)
                sys.settrace(None)
        except SteadyError as error:
            os._exit(1 if str(error).startswith("Stopped") else print(error, file=sys.stderr) or 3)
        os._exit(0)
    statuses.append(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
print(json.dumps(statuses))
"""


@pytest.mark.parametrize("arms", ["prompt,order,seed", "protocol,format,fewshot,clean,dropout"])
def test_a_writer_killed_at_many_random_points_loses_and_doubles_nothing(run, questions, tmp_path, arms):
    options = {"datasets": [str(questions)], "arms": arms, "limit": 3}
    if "dropout" in arms:
        facts = [{"question": f"Who is {name}?", "answer": name, "kind": "qa"} for name in "uvw"]
        options["datasets"].append(str(write_records(tmp_path / "facts.jsonl", facts)))
        examples = [f"{Path(path).stem}={path}" for path in options["datasets"]]
        options |= {"examples": examples, "shots": 1, "dropout_passes": 3, "limit": 1}
    run(**options, out=tmp_path / "whole")
    whole = rows_of(tmp_path / "whole")
    lots = random.Random(0)
    outs = [tmp_path / f"run{number}" for number in range(20 if "seed" in arms else 10)]
    trials = []
    for out in outs:
        for _ in range(5):
            kind, steps = lots.choice([("line", 400), ("line", 2500), ("write", 40)])
            stop = lots.choice([9, 9, 15, 2])
            trials.append(
                [str(out), lots.choice(["0/1", "0/1", "0/2", "2/3"]), stop, kind, lots.randint(1, steps)]
            )

    killer = subprocess.run(
        [sys.executable, "-c", KILLER, json.dumps(trials), json.dumps(options)],
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
    )
    assert (killer.returncode, killer.stderr) == (0, "")
    statuses = json.loads(killer.stdout)
    assert set(statuses) == {0, 1, -9}
    assert sum(map(bool, statuses)) > len(trials) / 2
    for out in outs:
        lines = [line for path in out.glob("generations/*") for line in path.read_text().splitlines()]
        assert run(**options, out=out).present == sum(line.endswith("}") for line in lines)
        assert rows_of(out) == whole
        assert expected_keys(out) == set(whole)
        assert manifest_of(out)["datasets"]["quiz"]["items"] == options["limit"]
