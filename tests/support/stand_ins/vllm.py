"""vLLM's offline engine, after the source of 0.35.0. It takes a subset of the real arguments."""

import enum
from types import SimpleNamespace

import torch

from .decoding import (
    bind,
    install_modules,
    load_model,
    lora_request,
    seeded,
    show_gpus,
    top_logprobs,
    with_lora,
)

RequestOutputKind = enum.Enum("RequestOutputKind", "CUMULATIVE DELTA FINAL_ONLY")

SAMPLING = {
    **dict.fromkeys(("seed", "stop", "stop_token_ids", "logprobs", "prompt_logprobs", "logprob_token_ids")),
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
    "kv_cache_dtype": "auto",
    "download_dir": None,
    "enable_lora": False,
    "max_lora_rank": 16,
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
        "vllm.lora.request": {"LoRARequest": lora_request},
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
        if args.max_lora_rank not in (1, 8, 16, 32, 64, 128, 256, 320, 512):
            raise ValueError("max_lora_rank is not one of those allowed")
        self.folder = folder
        scheduler = SimpleNamespace(max_num_seqs=args.max_num_seqs or 1024)
        self.vllm_config = SimpleNamespace(scheduler_config=scheduler)
        length = args.max_model_len or self.model.context_length
        self.model_config = SimpleNamespace(
            max_model_len=length, dtype=torch.float32, quantization=args.quantization
        )
        self.engine_core = SimpleNamespace(shutdown=lambda: setattr(self, "is_shut_down", True))
        self.submitted, self.most_in_flight, self.is_shut_down = [], 0, False
        self._running = {}

    def add_request(self, request_id, prompt, params, lora_request=None):
        if not isinstance(request_id, str):
            raise TypeError("request_id must be a string")
        assert prompt.keys() <= {"type", "prompt_token_ids"} and prompt.get("type", "token") == "token"
        ids = prompt["prompt_token_ids"]
        self.library.before_request(ids)
        if not 0 < len(ids) < self.model_config.max_model_len:
            raise VLLMValidationError("the prompt is empty, or longer than the maximum model length")
        model = with_lora(self.folder, lora_request, self.args.enable_lora * self.args.max_lora_rank)
        self.submitted.append(ids)
        internal_id = f"{request_id}-{len(self.submitted)}"
        self._running[internal_id] = params, self._decode(model, request_id, ids, params)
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

    def _decode(self, model, request_id, ids, params):
        has_logprobs = params.logprobs is not None or params.logprob_token_ids
        output = SimpleNamespace(token_ids=[], logprobs=[] if has_logprobs else None)
        result = SimpleNamespace(request_id=request_id, outputs=[output], prompt_logprobs=None)
        if params.prompt_logprobs is not None:
            scored = zip(ids[1:], model.logits(ids), strict=False)
            result.prompt_logprobs = [None] + [
                top_logprobs(row, params.prompt_logprobs, t) for t, row in scored
            ]
        generator = None if params.seed in (None, -1) else seeded(params.seed)
        limit = min(params.max_tokens, self.model_config.max_model_len - len(ids))
        ends = {self.model.tokenizer.eos_token_id, *(params.stop_token_ids or ())}
        for token, logits in model.steps(ids, params.temperature, generator, params):
            output.token_ids.append(token)  # the end token too
            if has_logprobs:
                output.logprobs.append(top_logprobs(logits, params.logprobs or 0, token))
                for wanted in params.logprob_token_ids or ():
                    output.logprobs[-1] |= top_logprobs(logits, 0, wanted)
            text = self.model.tokenizer.decode(
                output.token_ids, skip_special_tokens=params.skip_special_tokens
            )
            stopped = token in ends or any(stop in text for stop in params.stop or ())
            result.finished = stopped or len(output.token_ids) >= limit
            output.finish_reason = "stop" if stopped else "length" if result.finished else None
            yield result
