"""`--adapter`: a real peft LoRA on the transformers engine, and through the stand-ins."""

import importlib.util
import json
import shutil

import pytest

pytest.importorskip("transformers")
pytest.importorskip("peft")

import peft
import torch
from transformers import AutoModelForCausalLM

from steady_eval.common.errors import InputError
from steady_eval.engines.base import EngineConfig, LikelihoodRequest, Request
from steady_eval.engines.registry import open_engine
from steady_eval.engines.weights import resolve_model
from support.reference_model import Reference, asking
from support.runs import manifest_of, write_questions
from support.stand_ins import trtllm, vllm
from support.tiny_model import tiny_model

PROMPT, OPTIONS = asking("What is the capital of France?"), (" A", " B", " the best answer")


def save_lora(model, folder, seed=0, **settings):
    torch.manual_seed(seed)
    settings = {
        "r": 20,
        "lora_alpha": 40,
        "lora_dropout": 0.5,
        "target_modules": ["q_proj", "v_proj", "up_proj"],
    } | settings
    config = peft.LoraConfig(init_lora_weights=False, task_type="CAUSAL_LM", **settings)
    peft.get_peft_model(AutoModelForCausalLM.from_pretrained(model), config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return str(tiny_model(tmp_path_factory.mktemp("tiny")))


@pytest.fixture(scope="module")
def adapter(model, tmp_path_factory):
    return save_lora(model, tmp_path_factory.mktemp("lora") / "tuned")


def assert_it_answers_as_peft_does(name, config):
    reference = Reference(config.model)
    base = reference.likelihoods(PROMPT, OPTIONS)
    reference.model = peft.PeftModel.from_pretrained(reference.model, config.adapter).merge_and_unload()
    with open_engine(name, config) as engine:
        (text,) = engine.generate([Request(0, PROMPT, 6)])
        (scores,) = engine.loglikelihood([LikelihoodRequest(0, PROMPT, OPTIONS)])
        assert engine.describe().identity["adapter"] == "tuned"
    assert text.token_ids == reference.greedy(PROMPT, 6)
    assert scores.logprobs == pytest.approx(reference.likelihoods(PROMPT, OPTIONS), abs=3e-3)
    assert scores.logprobs != pytest.approx(base, abs=0.1)


@pytest.mark.parametrize("engine", ["transformers", "vllm", "trtllm 1.2.1", "trtllm 1.4.0"])
def test_every_local_engine_applies_it(model, adapter, monkeypatch, engine):
    name, _, version = engine.partition(" ")
    if name != "transformers":
        trtllm.install(monkeypatch, version) if version else vllm.install(monkeypatch)
    assert_it_answers_as_peft_does(name, EngineConfig(model, adapter=adapter))


@pytest.mark.real_engine
@pytest.mark.skipif(importlib.util.find_spec("vllm") is None, reason="vllm is absent")
def test_real_vllm_applies_it(tmp_path):
    config = EngineConfig("HuggingFaceTB/SmolLM2-135M-Instruct")
    model = str(resolve_model(config).folder)
    adapter = save_lora(model, tmp_path / "tuned", lora_alpha=20)
    settings = {"dtype": "float32", "batch_size": 4, "max_length": 256, "options": {"enforce_eager": True}}
    assert_it_answers_as_peft_does("vllm", EngineConfig(model, adapter=adapter, **settings))


def test_a_variation_runs_on_transformers_and_is_refused_where_it_might_be_ignored(
    model, tmp_path, monkeypatch
):
    config = EngineConfig(model, adapter=save_lora(model, tmp_path / "tuned", use_dora=True))
    assert_it_answers_as_peft_does("transformers", config)
    for name, install in (("vllm", vllm.install), ("trtllm", lambda patch: trtllm.install(patch, "1.2.1"))):
        install(monkeypatch)
        with pytest.raises(InputError, match="uses use_dora"):
            open_engine(name, config)


@pytest.mark.parametrize("other", [{"num_hidden_layers": 1}, {"num_hidden_layers": 3}, {"hidden_size": 64}])
def test_an_adapter_of_another_model_is_refused(adapter, tmp_path, other):
    with pytest.raises(InputError, match="does not fit"):
        open_engine("transformers", EngineConfig(str(tiny_model(tmp_path, **other)), adapter=adapter))


def test_another_base_or_template_draws_a_warning(model, adapter, tmp_path, caplog):
    open_engine("transformers", EngineConfig(model, adapter=adapter)).close()
    assert "adapter" not in caplog.text
    (shutil.copytree(adapter, tmp_path / "own") / "chat_template.jinja").write_text("{{ messages }}")
    other = str(shutil.copytree(model, tmp_path / "instruct"))
    open_engine("transformers", EngineConfig(other, adapter=str(tmp_path / "own"))).close()
    assert "was trained on" in caplog.text and "chat template of its own" in caplog.text


def test_its_hash_binds_the_run(model, adapter, steady, tmp_path):
    questions, out = write_questions(tmp_path / "quiz.jsonl", 1), tmp_path / "run"
    flags = ("generate", "--model", model, "--dataset", questions, "--out", out, "--arms", "order")
    flags += ("--max-tokens", 2, "--engine", "transformers")
    steady(*flags, "--adapter", adapter)
    assert len(manifest_of(out)["engine"]["adapter_sha256"]) == 64
    assert adapter not in json.dumps(manifest_of(out))
    retrained = save_lora(model, tmp_path / "tuned", seed=1)
    for other in ((), ("--adapter", retrained)):
        assert "adapter_sha256 was" in steady(*flags, *other, status=2).stderr
    assert "expected a folder with" in steady(*flags, "--adapter", model, status=2).stderr
