"""vLLM's offline engine, after the source of 0.35.0. It takes a subset of the real arguments."""

import enum
from types import SimpleNamespace

import torch

from .decoding import bind, install_modules, load_model, seeded, show_gpus, top_logprobs

RequestOutputKind = enum.Enum("RequestOutputKind", "CUMULATIVE DELTA FINAL_ONLY")

SAMPLING = {
    **dict.fromkeys(("seed", "stop", "stop_token_ids", "logprobs", "prompt_logprobs")),
    "max_tokens": 16,
    **dict.fromkeys(("temperature", "top_p", "repetition_penalty"), 1.0),
    **dict.fromkeys(("top_k", "min_p", "presence_penalty", "frequency_penalty"), 0),
    "detokenize": True,
    "skip_special_tokens": True,
    "output_kind": RequestOutputKind.CUMULATIVE,
}
LLM = {
    **dict.fromkeys(("quantization", "max_model_len", "max_num_seqs")),
    **dict.fromkeys(("gpu_memory_utilization", "enable_prefix_caching")),
    "dtype": "auto",
    "tensor_parallel_size": 1,
    "pipeline_parallel_size": 1,
    "trust_remote_code": False,
    "enforce_eager": False,
    "generation_config": "auto",
}


class VLLMValidationError(Exception):
    """Not a ValueError, as it once was."""


class EngineDeadError(Exception):
    pass


def install(monkeypatch):
    """Put it in place of `vllm`. What is returned records its use, and can inject faults."""
    library = SimpleNamespace(instances=[], before_request=lambda ids: None, before_step=lambda: None)

    def start(model, **given):
        print("INFO loading")  # the real one logs to stdout too
        library.instances.append(_Engine(library, model, bind(LLM, given)))
        return SimpleNamespace(llm_engine=library.instances[-1])

    modules = {
        "vllm": {"__version__": "0.35.0", "LLM": start, "SamplingParams": _sampling_params},
        "tensorrt_llm": None,  # or `auto` would prefer it, where it is installed
        "vllm.sampling_params": {"RequestOutputKind": RequestOutputKind},
        "vllm.v1.engine.exceptions": {"EngineDeadError": EngineDeadError},
    }
    install_modules(monkeypatch, modules)
    show_gpus(monkeypatch, (9, 0))
    return library


def _sampling_params(**given):
    params = bind(SAMPLING, given)
    if params.max_tokens < 1 or not 0 <= params.temperature <= 2 or "" in (params.stop or ()):
        raise VLLMValidationError("invalid sampling parameters")
    if params.stop and not params.detokenize:
        raise VLLMValidationError("stop strings need detokenize")
    return params


class _Engine:
    def __init__(self, library, folder, args):
        self.library, self.args, self.model = library, args, load_model(folder)
        length = args.max_model_len or self.model.context_length
        self.model_config = SimpleNamespace(
            max_model_len=length, dtype=torch.float32, quantization=args.quantization
        )
        self.engine_core = SimpleNamespace(shutdown=lambda: setattr(self, "is_shut_down", True))
        self.submitted, self.most_in_flight, self.is_shut_down = [], 0, False
        self._running = {}

    def add_request(self, request_id, prompt, params):
        if not isinstance(request_id, str):
            raise TypeError("request_id must be a string")
        assert prompt.keys() <= {"type", "prompt_token_ids"} and prompt.get("type", "token") == "token"
        ids = prompt["prompt_token_ids"]
        self.library.before_request(ids)
        if not 0 < len(ids) < self.model_config.max_model_len:
            raise VLLMValidationError("the prompt is empty, or longer than the maximum model length")
        self.submitted.append(ids)
        internal_id = f"{request_id}-{len(self.submitted)}"
        self._running[internal_id] = params, self._decode(request_id, ids, params)
        self.most_in_flight = max(self.most_in_flight, len(self._running))
        return internal_id  # results carry the caller's id, not this one

    def step(self):
        assert self._running, "with nothing to run, the real one blocks for ever"
        self.library.before_step()
        results = []
        for name, (params, decoding) in list(self._running.items()):
            result = next(decoding)
            if result.finished:
                del self._running[name]
            if result.finished or params.output_kind is not RequestOutputKind.FINAL_ONLY:
                results.append(result)
        return results

    def _decode(self, request_id, ids, params):
        output = SimpleNamespace(token_ids=[], logprobs=None if params.logprobs is None else [])
        result = SimpleNamespace(request_id=request_id, outputs=[output], prompt_logprobs=None)
        if params.prompt_logprobs is not None:
            scored = zip(ids[1:], self.model.logits(ids), strict=False)
            result.prompt_logprobs = [None] + [
                top_logprobs(row, params.prompt_logprobs, t) for t, row in scored
            ]
        generator = None if params.seed in (None, -1) else seeded(params.seed)
        limit = min(params.max_tokens, self.model_config.max_model_len - len(ids))
        ends = {self.model.tokenizer.eos_token_id, *(params.stop_token_ids or ())}
        for token, logits in self.model.steps(ids, params.temperature, generator, params):
            output.token_ids.append(token)  # the end token too
            if params.logprobs is not None:
                output.logprobs.append(top_logprobs(logits, params.logprobs, token))
            text = self.model.tokenizer.decode(
                output.token_ids, skip_special_tokens=params.skip_special_tokens
            )
            stopped = token in ends or any(stop in text for stop in params.stop or ())
            result.finished = stopped or len(output.token_ids) >= limit
            output.finish_reason = "stop" if stopped else "length" if result.finished else None
            yield result
