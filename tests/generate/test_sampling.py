"""One record of sampling: from the flags to each request, and to the manifest."""

import json

import pytest

from steady_eval.common.errors import InputError
from steady_eval.common.sampling import NEUTRAL, Sampling
from steady_eval.engines.base import LikelihoodRequest, Message, Prompt, Request
from steady_eval.generate.decoding import recorded_sampling
from steady_eval.generate.run.plan import id_of
from steady_eval.score import Session
from support.instant_engine import InstantEngine
from support.runs import manifest_of, rows_of

QWEN = {"do_sample": True, "temperature": 0.6, "top_p": 0.95, "top_k": 20}
NAMES = ("temperature", *vars(NEUTRAL))


def stored(out, arm):
    settings = next(each["settings"] for each in manifest_of(out)["conditions"] if each["arm"] == arm)
    return {name: settings[name] for name in NAMES if name in settings}


def test_requests_without_cuts_keep_the_ids_of_the_first_release():
    prompt = Prompt((Message("user", "Which?"),))
    assert id_of(Request(0, prompt, 8, 0.7, 5)) == "5d0acd8f276834970267"
    assert id_of(Request(0, Prompt(text="\ud83d"), 8)) == "47aa78f87fb268aee1a9"
    assert id_of(LikelihoodRequest(0, prompt, ("A",))) == "c42b5251fb685c6a5074"
    ids = {id_of(Request(0, prompt, 8, 0.7, 5, sampling=Sampling(presence_penalty=p))) for p in (0, 1, 1.0)}
    assert len(ids) == 2


def test_settings_reach_only_the_arms_that_sample_and_bind_the_run(run, out):
    engine = InstantEngine()
    run(engine, limit=2, top_k=20, presence_penalty=1.5)
    asked = {(each.temperature, each.sampling) for each in engine.asked if each.max_tokens == 1024}
    assert asked == {(0, NEUTRAL), (0.7, Sampling(top_k=20, presence_penalty=1.5))}
    assert stored(out, "seed") == {"temperature": 0.7, "top_p": 1, "top_k": 20, "presence_penalty": 1.5}
    assert stored(out, "prompt") == {"temperature": 0, "top_p": 1, "top_k": None}
    with pytest.raises(InputError, match=r"presence_penalty was 1\.5, now null"):
        run(limit=2, top_k=20)


def test_sampled_decoding_gives_each_item_one_stream_and_scoring_names_the_floor(run, out, tmp_path):
    engine = InstantEngine()
    run(engine, limit=3, arms="prompt,order", decoding="sampled", top_p=0.9)
    asked = [each for each in engine.asked if each.max_tokens == 1024]
    assert {(each.temperature, each.sampling.top_p) for each in asked} == {(0.7, 0.9)}
    assert len({each.seed for each in asked}) == 3
    with Session(out) as session:
        assert any("Generate the seed arm too" in warning for warning in session.warnings())
    run(limit=3, decoding="sampled", top_p=0.9)
    with Session(out) as session:
        cr = {result.arm: f"{result.cr:.1%}" for result in session.results()}
        (warning,) = (each for each in session.warnings() if "floor" in each)
    assert all(
        part in warning for part in (f"prompt {cr['prompt']}", f"order {cr['order']}", f"'s {cr['seed']}")
    )
    run(limit=3, out=tmp_path / "again", **recorded_sampling(manifest_of(out)["conditions"]))
    assert rows_of(tmp_path / "again") == rows_of(out)


def test_settings_that_no_arm_uses_draw_a_warning(run):
    assert "No arm samples" in run(limit=1, arms="prompt", top_k=5).warnings[0]


@pytest.mark.parametrize(
    "bad", [{"top_p": 95}, {"top_p": 0}, {"top_k": -1}, {"min_p": float("nan")}, {"repetition_penalty": 0}]
)
def test_a_value_out_of_range_is_refused_by_its_flag(run, bad):
    with pytest.raises(InputError, match=f"--{next(iter(bad)).replace('_', '-')} must be"):
        run(**bad)


@pytest.fixture
def advised(steady, opened, questions, out, tmp_path, monkeypatch):
    """Run with --sampling model on a folder that holds this generation_config.json."""
    monkeypatch.setattr("steady_eval.generate.run.model.model_folder", lambda config: tmp_path)
    monkeypatch.setattr("steady_eval.generate.run.model.NamedModel.traits", lambda self: None)

    def call(advice, *more, status=0):
        (tmp_path / "generation_config.json").write_text(json.dumps(advice))
        flags = ("--model", "m", "--dataset", questions, "--out", out, "--limit", 1, "--sampling", "model")
        return steady("generate", *flags, *more, status=status).stderr

    return call


@pytest.mark.parametrize(
    ("advice", "flags", "expected"),
    [
        (QWEN, (), (0.6, 0.95, 20)),
        (QWEN, ("--temperature", 0.7, "--top-k", 0), (0.7, 0.95, None)),
        ({"do_sample": True, "top_k": -1, "top_p": None}, (), (1, 1, None)),
    ],
)
def test_the_models_advice_fills_what_no_flag_sets(advised, out, advice, flags, expected):
    assert "stay greedy without --decoding sampled" in advised(advice, *flags)
    assert stored(out, "seed") == dict(zip(NAMES, expected, strict=False))


@pytest.mark.parametrize(
    "advice", [{"eos_token_id": 2}, QWEN | {"do_sample": False}, {"top_p": "high"}, {"temperature": "low"}]
)
def test_advice_that_does_not_sample_is_refused(advised, advice):
    assert "generation_config.json" in advised(advice, status=2)


def test_vllm_refuses_a_temperature_above_2_before_loading(steady, questions, monkeypatch):
    monkeypatch.setattr("steady_eval.generate.run.model.NamedModel.traits", lambda self: None)
    flags = ("--engine", "vllm", "--model", "./m", "--dataset", questions, "--temperature", 2.5, "--dry-run")
    assert "from 0.01 to 2, not 2.5" in steady("generate", *flags, status=2).stderr
