"""`--from`: a run with more room copies what ended, and equals one that had the room all along."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from steady_eval.common.errors import InputError, SteadyError
from steady_eval.engines.base import EngineConfig, Request
from support.chat_server import chat_server, reasoning_model
from support.instant_engine import WordyEngine
from support.runs import expected_keys, manifest_of, records_in, rows_of, write_records


@pytest.fixture
def old(run, tmp_path):
    run(WordyEngine(), out=tmp_path / "old", max_tokens=10)
    return tmp_path / "old"


def cut_requests(run):
    return {row["request_id"] for row in rows_of(run).values() if row["finish_reason"] == "length"}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("names_the_questions", [True, False])
def test_only_what_was_cut_is_generated(run, old, out, tmp_path, names_the_questions):
    before, engine = contents(old), WordyEngine()
    summary = run(engine, from_run=old, max_tokens=15, **({} if names_the_questions else {"datasets": ()}))
    run(WordyEngine(), out=tmp_path / "direct", max_tokens=15)
    assert rows_of(out) == rows_of(tmp_path / "direct")
    for section in ("conditions", "datasets", "engine", "settings"):
        assert manifest_of(out)[section] == manifest_of(tmp_path / "direct")[section]
    asked = [request for request in engine.asked if request.max_tokens == 15]
    assert 0 < len(asked) == len(cut_requests(old)) == summary.requests < 218
    assert summary.copied == sum(row["finish_reason"] == "stop" for row in rows_of(old).values())
    assert (summary.written, contents(old)) == (230, before)
    assert not any("favours" in warning for warning in summary.warnings)
    assert run(WordyEngine(), max_tokens=15).requests == 0


@pytest.mark.parametrize("arms", ["clean,typos,dropout", "protocol,format"])
def test_every_sort_of_arm_is_carried_over(run, out, tmp_path, arms):
    facts = [{"question": f"Which famous river crosses city {n}?", "answer": f"river {n}"} for n in range(8)]
    datasets = [write_records(tmp_path / "facts.jsonl", facts), tmp_path / "quiz.jsonl"]
    for name, limit in (("old", 10), ("direct", 30)):
        run(WordyEngine(), datasets=datasets, out=tmp_path / name, arms=arms, max_tokens=limit)
    summary = run(WordyEngine(), datasets=(), from_run=tmp_path / "old", max_tokens=30)
    assert rows_of(out) == rows_of(tmp_path / "direct")
    assert summary.copied == sum(row["finish_reason"] == "stop" for row in rows_of(tmp_path / "old").values())
    assert records_in(out / "perturbations") == records_in(tmp_path / "old/perturbations")


def test_an_unfinished_run_is_completed_in_other_shards(run, out, tmp_path):
    old = tmp_path / "old"
    for shard in ("0/3", "1/3"):
        run(WordyEngine(fails=lambda prompt: "thing 4?" in prompt), out=old, max_tokens=10, shard=shard)
    for shard in ("1/2", "0/2"):
        run(WordyEngine(node="two"), datasets=(), from_run=old, max_tokens=30, shard=shard)
    assert set(rows_of(out)) == expected_keys(out)
    assert cut_requests(out) == set()
    assert {each["node"] for each in manifest_of(out)["environments"]} == {"one", "two"}


def test_a_run_with_nothing_cut_is_copied_whole(run, out, tmp_path):
    run(WordyEngine(), out=tmp_path / "old", max_tokens=30)
    summary = run(WordyEngine(), from_run=tmp_path / "old", max_tokens=40)
    assert (summary.copied, summary.requests, len(rows_of(out))) == (230, 0, 230)


@pytest.mark.parametrize(
    ("engine", "options", "message"),
    [
        ({"model": "other"}, {}, 'model was "stub", now "other"'),
        ({}, {"temperature": 0.5}, "temperature was 0.7, now 0.5"),
        ({}, {"system": "Be brief."}, "system was null"),
        ({}, {"max_tokens": 9}, "had --max-tokens 10"),
        ({}, {"datasets": (), "limit": 3}, "takes no limit setting"),
        ({}, {"datasets": (), "shuffle_options": True}, "takes no shuffle_options setting"),
        ({}, {"from_run": "nowhere"}, "not a folder in which"),
    ],
)
def test_anything_but_more_room_is_refused(run, old, out, engine, options, message):
    with pytest.raises(InputError, match=message):
        run(WordyEngine(**engine), **{"from_run": old, "max_tokens": 30, **options})
    assert not (out / "generations").exists()


def test_the_context_may_grow_but_not_shrink(run, tmp_path):
    run(WordyEngine(context_length=100), out=tmp_path / "old", limit=1)
    with pytest.raises(InputError, match="at least --max-length 100"):
        run(WordyEngine(context_length=99), from_run=tmp_path / "old", limit=1)
    assert run(WordyEngine(context_length=200), from_run=tmp_path / "old", limit=1).copied == 19


def test_the_earlier_run_is_never_written_to(run, old):
    for out in (old, old / "new"):
        with pytest.raises(InputError, match="is the run that --from names"):
            run(from_run=old, out=out)


def test_a_question_that_changed_is_asked_again(run, old, out, questions):
    questions.write_text(questions.read_text().replace("thing 4?", "thing four?"))
    engine = WordyEngine()
    run(engine, from_run=old, max_tokens=30)
    assert sum("thing four?" in request.prompt.messages[0].content for request in engine.asked) == 18


def test_samples_that_take_another_course_draw_a_warning(run, old):
    class Drifting(WordyEngine):
        def complete(self, request: Request):
            return super().complete(
                replace(request, seed=request.seed + 1) if request.temperature else request
            )

    [warning] = run(Drifting(), from_run=old, max_tokens=30).warnings
    assert "favours short responses" in warning


@pytest.mark.parametrize("options", [{}, {"temperature": 1.0, "decoding": "sampled"}])
@pytest.mark.parametrize(
    "imposed", [{"temperature": 1, "top_p": None}, {"temperature": 0.6, "top_p": 0.9}, {"top_k": 20}]
)
def test_sampling_that_the_server_imposes_loses_no_response(run, out, tmp_path, imposed, options):
    class Imposing(WordyEngine):
        def complete(self, request: Request):
            assert not request.sampling.changed()  # a server engine refuses what extra_body sets too
            return super().complete(request)

    old, identity = tmp_path / "old", {"request_fields": imposed, "refused_fields": ["min_p"]}
    run(Imposing(**identity), out=old, max_tokens=10, **options)
    summary = run(Imposing(**identity), datasets=(), from_run=old, max_tokens=30)
    ended = {key: row["response"] for key, row in rows_of(old).items() if row["finish_reason"] == "stop"}
    assert (summary.copied, summary.requests) == (len(ended), len(cut_requests(old)))
    assert {key: rows_of(out)[key]["response"] for key in ended} == ended


def test_a_reasoning_model_is_asked_only_what_was_cut_and_draws_the_warning(run, out, tmp_path):
    pytest.importorskip("openai")

    def answer(body):
        status, reply = reasoning_model(body)[:2]
        if status == 200 and body["max_completion_tokens"] == 200 and "thing 4?" in str(body["messages"]):
            reply["choices"][0]["finish_reason"] = "length"
        return status, reply

    with chat_server() as server:
        server.answer, config = answer, EngineConfig("o3", base_url=server.url)
        run(config, out=tmp_path / "old", arms="order", max_tokens=200)
        summary = run(config, datasets=(), from_run=tmp_path / "old", max_tokens=400)
    assert (summary.copied, summary.requests) == (46, 4)
    assert any("favours short responses" in warning for warning in summary.warnings)


def test_a_server_that_changed_since_the_earlier_run_draws_a_warning(run, tmp_path):
    def served_by(fingerprint):
        class Served(WordyEngine):
            def complete(self, request: Request):
                return replace(super().complete(request), fingerprint=fingerprint)

        return Served()

    run(served_by("fp_may"), out=tmp_path / "old", max_tokens=10)
    [warning] = run(served_by("fp_june"), from_run=tmp_path / "old", max_tokens=30).warnings
    assert "from fp_may to fp_june" in warning


def test_a_false_start_leaves_no_attacks_for_another_model(run, old, out):
    (old / "perturbations").mkdir()
    write_records(old / "perturbations/adversarial.first.jsonl", [{"question": "Made to fool the stub."}])
    with pytest.raises(SteadyError, match="failed the seed check"):
        run(WordyEngine(seeded=False), from_run=old, max_tokens=30)
    assert records_in(out / "perturbations")
    run(WordyEngine(model="other"), limit=1)
    assert not records_in(out / "perturbations")


def test_the_command_needs_only_the_two_folders_and_the_limit(steady, opened, questions, out, tmp_path):
    old = tmp_path / "old"
    steady(
        "generate", "--model", "stub", "--dataset", questions, "--out", old, "--limit", 2, "--system", "Hi."
    )
    command = ("generate", "--from", old, "--max-tokens", 2000, "--out", out, "--format", "json")
    assert json.loads(steady(*command, "--dry-run").stdout)["requests"] == 0
    assert json.loads(steady(*command).stdout)["copied"] == len(rows_of(old)) == 39
    assert opened[-1].config.model == "stub"


def test_an_archive_of_the_first_release_is_a_source(run, out, tmp_path):
    old = shutil.copytree(Path(__file__).parents[1] / "archives/v1", tmp_path / "old")
    summary = run(WordyEngine(**manifest_of(old)["engine"]), datasets=(), from_run=old, max_tokens=99)
    ended = {key: row["response"] for key, row in rows_of(old).items() if row["finish_reason"] == "stop"}
    assert summary.copied == len(ended) > 0
    assert {key: rows_of(out)[key]["response"] for key in ended} == ended
    assert set(rows_of(out)) == set(rows_of(old))


def test_many_cut_responses_draw_one_early_warning(run, out):
    [warning] = run(WordyEngine(), max_tokens=1).warnings
    assert warning.startswith("quiz: 20 of the first 2") and f"--from {out}, a larger --max-tokens" in warning


def test_many_empty_responses_draw_one_and_a_few_draw_none(run, tmp_path):
    def silent_on(words):
        class Silent(WordyEngine):
            def complete(self, request):
                result = super().complete(request)
                is_silent = any(word in result.prompt_text for word in words)
                return replace(result, text=" \n") if is_silent else result

        return Silent()

    [warning] = run(silent_on(["thing 1"])).warnings
    assert "responses are empty" in warning
    assert run(silent_on(["thing 1?"]), out=tmp_path / "few").warnings == ()
