"""`steady status`, and the timings and costs that it reads."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from steady_eval.generate.run.status import read_status
from support.chat_server import chat_server, completion, failure, served
from support.instant_engine import InstantEngine, WordyEngine
from support.runs import records_in, rows_of, write_records


@pytest.fixture
def status(steady, out):
    def call(*flags, run=out, exits=1):
        return json.loads(steady("status", run, "--format", "json", *flags, status=exits).stdout)

    return call


def test_rows_are_counted_by_shard_and_arm(run, status, steady, out):
    first = run(WordyEngine(fails=lambda prompt: "thing 4?" in prompt), max_tokens=10, shard="0/2")
    second = run(WordyEngine(fails=lambda prompt: "thing 4?" in prompt), max_tokens=10, shard="1/2")
    found, rows = status(), rows_of(out)
    assert (found["expected"], found["written"], found["failed"]) == (230, 211, 19)
    assert [(each["shard"], each["expected"], each["written"]) for each in found["shards"]] == [
        ("0/2", first.rows, first.written),
        ("1/2", second.rows, second.written),
    ]
    for arm, expected in zip(found["arms"], (120, 50, 60), strict=True):
        reasons = [row["finish_reason"] for key, row in rows.items() if key[2] == arm["arm"]]
        assert (arm["expected"], arm["written"], arm["truncated"]) == (
            expected,
            len(reasons),
            reasons.count("length"),
        )
    assert found["failures"] == [{"cause": "out of luck", "rows": 19, "retried": True}]
    assert "has 211 of 230 rows (91%)" in steady("status", out, status=1).stdout

    run(WordyEngine(), max_tokens=10)
    found = status(exits=0)
    assert (found["failures"], found["seconds_left"], [s["shard"] for s in found["shards"]]) == (
        [],
        0,
        ["0/1"],
    )


def test_the_pace_is_that_of_the_latest_writer_and_leaves_out_copies(run, out, tmp_path):
    run(WordyEngine(), out=tmp_path / "old", arms="prompt", max_tokens=10)
    run(WordyEngine(), from_run=tmp_path / "old", arms="prompt", max_tokens=30, shard="0/2")
    [writer], [file] = (out / "writers").iterdir(), (out / "generations").iterdir()
    started, rows = json.loads(writer.read_text())["started_at"], records_in(file)
    copies, made = ([row for row in rows if (row["completion_tokens"] > 10) == is_new] for is_new in (0, 1))
    kept = [
        row | {"finished_at": started + 2 * n, "completion_tokens": 30} for n, row in enumerate(made[:5], 1)
    ]
    write_records(file, copies + kept)
    found = read_status(out, now=started + 70)
    own, idle = found.shards.values()
    assert (own.rows_per_second, own.tokens_per_second) == pytest.approx((0.5, 15))
    assert (own.seconds_left, own.seconds_since_last_row) == pytest.approx((2 * (len(made) - 5), 60))
    assert (idle.written, idle.rows_per_second) == (0, None)
    assert found.seconds_left == pytest.approx(2 * max(idle.expected, len(made) - 5))


def test_failures_that_differ_only_in_ids_and_counts_are_one_cause(run, status):
    class Failing(InstantEngine):
        def complete(self, request):
            result, n = super().complete(request), request.id
            code = 429 if "thing 4?" in request.prompt.messages[0].content else 503
            error = f"HTTP {code} Retry in {400 + n}.5s (req_a{n}bcdef0123456789ab)"
            return replace(result, error=error) if result.error else result

    faults = {"fails": lambda p: "thing 4?" in p or "thing 1" in p, "too_long": lambda p: "thing 2?" in p}
    run(Failing(**faults), arms="prompt")
    found = [(each["cause"][:8], each["rows"], each["retried"]) for each in status()["failures"]]
    assert found == [("HTTP 503", 30, True), ("HTTP 429", 10, True), ("The prom", 10, False)]


def test_a_hosted_run_has_its_tokens_and_cost_once_for_each_request(steady, status, questions, out):
    usage = {
        "prompt_tokens": 100,
        "completion_tokens": 20,
        "prompt_tokens_details": {"cached_tokens": 40},
        "completion_tokens_details": {"reasoning_tokens": 5},
    }
    with chat_server() as server:
        server.answer = lambda body: (
            failure(400, "no \x1b[31m") if "thing 4?" in str(body) else served(completion(), usage=usage)
        )
        flags = ("--base-url", server.url, "--model", "m", "--dataset", questions, "--arms", "prompt,order")
        foreseen = json.loads(
            steady("generate", *flags, "--prices", "2,10", "--dry-run", "--format", "json").stdout
        )
        assert server.requests == []
        steady("generate", *flags, "--out", out, "--prices", "2,10", status=1)
    assert foreseen["max_cost"] == pytest.approx((2 * foreseen["prompt_tokens"] + 10 * 158 * 1024) / 1e6)
    requests, found = 158 - 13, status()
    assert found["written"] == 170 - 14
    tokens = [found[f"{name}_tokens"] for name in ("prompt", "cached", "completion", "reasoning")]
    assert tokens == [requests * each for each in (100, 40, 20, 5)]
    assert found["cost"] == pytest.approx(requests * 400 / 1e6)
    assert status("--prices", "2, 10, 0.5")["cost"] == pytest.approx(requests * 340 / 1e6)
    shown = steady("status", out, status=1).stdout
    assert "Tokens: 14,500 in (5,800 cached), 2,900 out (725 reasoning).\nCost: 0.0580." in shown
    assert "\x1b" not in shown
    for prices in ("2", "0,15,0,60", "1,nan", "a,b"):
        assert "--prices" in steady("status", out, "--prices", prices, status=2).stderr


def test_rows_of_a_local_engine_have_timings_and_no_cost(run, status, out):
    run(limit=1)
    assert all(row["seconds"] >= 0 and row["finished_at"] > 1e9 for row in records_in(out / "generations"))
    assert status(exits=0)["cost"] is None


def test_a_run_is_read_as_it_is_written_and_left_alone(run, status, out):
    run(limit=1)
    [file] = (out / "generations").iterdir()
    file.write_bytes(torn := file.read_bytes()[:-9])
    assert status()["written"] == 18
    assert file.read_bytes() == torn


def test_rows_without_token_counts_have_no_token_rate(run, status):
    run(arms="clean")
    [shard] = status(exits=0)["shards"]
    assert shard["rows_per_second"] > 0 and shard["tokens_per_second"] is None


def test_the_first_release_stored_no_times(status):
    found = status(run=Path(__file__).parents[1] / "archives/v1", exits=0)
    assert (found["written"], found["shards"][0]["tokens_per_second"]) == (59, None)


def test_what_is_no_run_yet_or_no_longer(steady, out, tmp_path):
    assert "is not a run" in steady("status", out, status=2).stderr
    (out / ".steady").mkdir(parents=True)
    assert "has no rows yet" in steady("status", out, status=1).stdout
    packed = shutil.copytree(Path(__file__).parents[1] / "archives/v1-packed", tmp_path / "packed")
    assert "is a packed run" in steady("status", packed, status=2).stderr
