"""The clean and dropout arms, base models, and all of it on a real engine."""

import json
from dataclasses import replace
from itertools import pairwise

import pytest

from steady_eval.common.errors import InputError, SteadyError
from steady_eval.engines.base import EngineConfig, LikelihoodRequest, Prompt, Request
from steady_eval.engines.registry import open_engine
from steady_eval.generate.arms.dropout import Dropout
from support.instant_engine import InstantEngine
from support.runs import expected_keys, manifest_of, prompts_of, rows_of, write_records
from support.tiny_model import TEMPLATE, tiny_model


@pytest.fixture
def facts(tmp_path):
    records = [{"id": name, "question": f"Who is {name}?", "answer": name, "kind": "qa"} for name in "uvw"]
    return write_records(tmp_path / "facts.jsonl", records)


def passes(out, item):
    return [row for key, row in sorted(rows_of(out).items()) if key[1:3] == (item, "dropout")]


def test_dropout_scores_the_options_under_ten_masks(run, out):
    engine = InstantEngine()
    run(engine, arms="clean,dropout")
    rows, prompts = passes(out, "q0"), prompts_of(out)
    assert [row["seed"] for row in rows] == list(range(1, 11))
    assert all(row["response"] is None and len(row["option_logprobs"]) == 4 for row in rows)
    assert prompts["quiz", "q0", "dropout", "default", 1] == prompts["quiz", "q0", "clean", "default", 0]
    assert len({request.seed for request in engine.asked if request.dropout == 0.1}) == 120 + 2


def test_dropout_scores_the_stored_clean_response(run, out, facts, monkeypatch):
    class Changed(InstantEngine):
        def complete(self, request):
            raise AssertionError("The clean response was generated again.")

    monkeypatch.setattr(Dropout, "chunk", 2)
    run(datasets=facts, arms="clean")
    summary = run(Changed(), datasets=facts, arms="dropout", dropout_passes=3)
    assert (summary.written, summary.requests) == (9, 9)
    clean = rows_of(out)["facts", "w", "clean", "default", 0]
    assert clean["token_logprobs"] == [-0.5, -1.5]
    for row in passes(out, "w"):
        assert (row["response"], row["prompt_id"]) == (clean["response"], clean["prompt_id"])
        assert sum(row["token_logprobs"]) <= -len(clean["response"])
        assert "option_logprobs" not in row
    assert run(Changed(), datasets=facts, arms="dropout", dropout_passes=4).requests == 3
    with pytest.raises(InputError, match="dropout_rate was"):
        run(datasets=facts, arms="dropout", dropout_rate=0.2)


def test_dropout_follows_a_clean_row_that_is_empty_too_long_or_failed(run, out, facts):
    class Silent(InstantEngine):
        def complete(self, request):
            result = super().complete(request)
            return replace(result, text="", token_logprobs=()) if result.text else result

    engine = Silent(fails=lambda prompt: "is u?" in prompt, too_long=lambda prompt: "is v?" in prompt)
    summary = run(engine, datasets=facts, arms="dropout", dropout_passes=2)
    assert (summary.written, summary.failed, summary.requests) == (6, 3, 3)
    assert [row["finish_reason"] for row in passes(out, "v")] == ["prompt_too_long"] * 2
    assert [row["response"] for row in passes(out, "w")] == [""] * 2
    assert run(datasets=facts, arms="dropout", dropout_passes=2).written == 3
    assert set(rows_of(out)) == expected_keys(out)


def test_passes_that_do_not_differ_stop_the_run_before_any_work(run, out):
    engine = InstantEngine(seeded=False)
    with pytest.raises(SteadyError, match="same log-probability"):
        run(engine, arms="prompt,dropout")
    assert len(engine.asked) == 2
    assert not (out / "manifest.json").exists()


def test_shards_together_are_the_whole_run(run, out, questions, facts, tmp_path):
    options = {"datasets": [questions, facts], "arms": "protocol,format,clean,dropout", "dropout_passes": 2}
    for shard in ("0/3", "1/3", "2/3"):
        run(shard=shard, **options)
    run(out=tmp_path / "whole", **options)
    assert rows_of(out) == rows_of(tmp_path / "whole")


def test_a_base_model_gets_a_cue_and_stops_before_the_next_question(run, out, questions, facts):
    engine = InstantEngine(chat_template=None)
    run(engine, datasets=[questions, facts], arms="prompt")
    for request in engine.asked:
        text = request.prompt.text
        assert (text.count("Question:"), text.endswith("\nAnswer:"), request.prompt.messages) == (1, True, ())
        assert ("\n" if "Who is" in text else "\nQuestion") in request.stop
    assert manifest_of(out)["settings"]["use_chat_template"] is False


def test_the_chat_template_cannot_be_switched_within_a_run(run):
    run(arms="prompt")
    with pytest.raises(InputError, match="use_chat_template was true, now false"):
        run(arms="clean", chat_template=False)


def test_an_engine_without_dropout_is_refused_before_it_loads(steady, opened, questions, out):
    for last in (["--out", out], ["--dry-run"]):
        arguments = ["--model", "m", "--engine", "openai", "--dataset", questions, "--arms", "dropout"]
        result = steady("generate", *arguments, *last, status=2)
        assert "cannot apply dropout, as the dropout arm needs. Use --engine transformers" in result.stderr
    assert not opened


def test_a_config_file_can_turn_the_chat_template_off(steady, opened, questions, out, tmp_path):
    (config := tmp_path / "run.toml").write_text("no-chat-template = true")
    result = steady(
        "generate", "--model", "m", "--dataset", questions, "--out", out, "--config", config, status=2
    )
    assert "cannot take a prompt without its chat template" in result.stderr


def test_a_packed_run_is_refused_and_left_alone(steady, run, out, tmp_path):
    run(arms="protocol")
    steady("pack", out, "--out", tmp_path / "packed")
    before = sorted((tmp_path / "packed").rglob("*"))
    with pytest.raises(InputError, match="is a packed run"):
        run(arms="protocol,clean", out=tmp_path / "packed")
    assert sorted((tmp_path / "packed").rglob("*")) == before


@pytest.mark.parametrize("template", [TEMPLATE, None], ids=["chat", "base"])
def test_a_real_engine_fills_every_arm_and_the_run_scores(steady, questions, facts, out, tmp_path, template):
    pytest.importorskip("torch")
    model = tiny_model(tmp_path / "model", chat_template=template)
    arguments = [
        *("generate", "--model", model, "--engine", "transformers", "--out", out, "--format", "json"),
        *("--dataset", questions, "--dataset", facts, "--examples", f"quiz={questions}"),
        *("--examples", f"facts={facts}", "--arms", "protocol,format,fewshot,clean,dropout", "--shots", 2),
        *("--limit", 2, "--max-tokens", 4, "--dropout-passes", 3),
    ]
    estimate = json.loads(steady(*arguments, "--dry-run").stdout)
    summary = json.loads(steady(*arguments).stdout)
    assert summary["written"] == estimate["rows"] == len(expected_keys(out))
    assert summary["requests"] == estimate["requests"]
    for item in {key[1] for key in rows_of(out)}:
        values = [row.get("option_logprobs") or row["token_logprobs"] for row in passes(out, item)]
        assert len({tuple(each) for each in values}) == 3
    results = json.loads(steady("score", out, "--format", "json").stdout)["results"]
    assert {(each["dataset"], each["arm"], each["missing"]) for each in results} == {
        ("quiz", "protocol", 0),
        *((name, arm, 0) for name in ("quiz", "facts") for arm in ("format", "fewshot", "clean", "dropout")),
    }


def test_token_logprobs_are_those_of_the_text_and_not_of_its_stop_string(tmp_path):
    pytest.importorskip("torch")
    with open_engine("transformers", EngineConfig(str(tiny_model(tmp_path)))) as engine:
        request = Request(0, Prompt(text="Answer:"), 40, logprobs=True)
        starts = [next(engine.generate([replace(request, max_tokens=n)])) for n in range(1, 20)]
        count, stop = next(
            (count, stop)
            for count, (start, longer) in enumerate(pairwise(starts), 1)
            if start.text[-1].isascii()
            and (stop := longer.text[len(start.text) :]).isascii()
            and stop not in start.text
        )
        (cut,) = engine.generate([replace(request, stop=(stop,))])
        assert (cut.completion_tokens, cut.text) == (count + 1, starts[count - 1].text)
        assert cut.token_logprobs == pytest.approx(starts[count - 1].token_logprobs)
        (scored,) = engine.loglikelihood([LikelihoodRequest(0, request.prompt, (" Paris, France",))])
        assert len(scored.token_logprobs[0]) == scored.token_counts[0] > 1
        assert sum(scored.token_logprobs[0]) == pytest.approx(scored.logprobs[0])
