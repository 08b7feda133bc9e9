"""What the stand-ins share: a real model, and modules that reject unknown arguments."""

import functools
import importlib
import json
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType, SimpleNamespace

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.generation import logits_process


class Model:
    def __init__(self, folder, adapter=None):
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self._model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
        if adapter:
            self._model = (
                importlib.import_module("peft").PeftModel.from_pretrained(self._model, adapter).eval()
            )
        self.context_length = self._model.config.max_position_embeddings
        self._next_logits = functools.cache(lambda ids: self.logits(ids)[-1].clone())

    @torch.no_grad()
    def logits(self, ids):
        return self._model(torch.tensor([ids]), use_cache=False).logits[0]

    def steps(self, prompt, temperature, generator, params=None):
        """Tokens without end, each with the logits that it came from. Temperature 0 is greedy."""
        ids = tuple(prompt)
        while True:
            logits = self._next_logits(ids)
            scores = shaped(logits, ids, len(prompt), temperature, vars(params) if params else {})
            token = scores.argmax()
            if temperature:
                token = torch.multinomial(scores.softmax(-1), 1, generator=generator)
            yield int(token), logits
            ids += (int(token),)


def shaped(logits, ids, prompt_length, temperature, settings):
    """After penalties, temperature and cuts, by transformers' own processors where it has them."""
    history, scores = torch.tensor([ids]), logits[None].clone()
    if factor := settings.get("repetition_penalty"):
        scores = logits_process.RepetitionPenaltyLogitsProcessor(factor)(history, scores)
    # TensorRT-LLM alone counts the prompt's tokens too, unless it is told not to.
    for token in set(counted := ids[settings.get("prompt_ignore_length", prompt_length) or 0 :]):
        scores[0, token] -= settings.get("presence_penalty") or 0
        scores[0, token] -= (settings.get("frequency_penalty") or 0) * counted.count(token)
    scores /= temperature or 1
    for name, cut in [("top_k", "TopK"), ("top_p", "TopP"), ("min_p", "MinP")]:
        if settings.get(name) and (name, settings[name]) != ("top_p", 1):
            scores = getattr(logits_process, f"{cut}LogitsWarper")(settings[name])(history, scores)
    return scores[0]


load_model = functools.cache(Model)


def with_lora(folder, request, most_rank):
    """The model that answers a request: the base, unless the request itself names an adapter."""
    if request is None:
        return load_model(str(folder))
    if json.loads((Path(request.path) / "adapter_config.json").read_text())["r"] > most_rank:
        raise ValueError("LoRA is not enabled, or not for this rank")
    return load_model(str(folder), request.path)


def lora_request(name, number, path):
    assert number >= 1
    return SimpleNamespace(path=path)


def seeded(seed):
    return torch.Generator().manual_seed(seed)


def top_logprobs(logits, count, chosen=None):
    """The likeliest tokens, and `chosen` too if it is given."""
    logprobs = logits.log_softmax(-1)
    tokens = logprobs.topk(count).indices.tolist() + ([] if chosen is None else [chosen])
    return {
        token: SimpleNamespace(logprob=float(logprobs[token]), rank=int((logprobs >= logprobs[token]).sum()))
        for token in tokens
    }


def bind(signature, given, error=TypeError):
    if unknown := given.keys() - signature.keys():
        raise error(f"unexpected arguments: {sorted(unknown)}")
    return SimpleNamespace(**signature | given)


def install_modules(monkeypatch, modules):
    """Each name maps to the module's attributes, or to None if importing it must fail."""
    for name, attributes in modules.items():
        module = None
        if attributes is not None:
            module = ModuleType(name)
            vars(module).update(attributes, __path__=[], __spec__=ModuleSpec(name, None, is_package=True))
        monkeypatch.setitem(sys.modules, name, module)


def show_gpus(monkeypatch, *capabilities):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(capabilities))
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda index=0: capabilities[index])
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda index=0: "Stand-in GPU")
