"""In float32 the engine agrees with plain transformers, whichever path an architecture takes."""

import pytest

from steady_eval.engines.adapters.transformers import TransformersEngine
from steady_eval.engines.adapters.transformers.packed import PACKED_MODEL_TYPES
from steady_eval.engines.base import EngineConfig, LikelihoodRequest, Request
from support.reference_model import Reference, in_order, score_like_prompts
from support.tiny_model import tiny_model

MIXED_LAYERS = {"sliding_window": 8, "layer_types": ["sliding_attention", "full_attention"]}
LONGROPE = {
    "original_max_position_embeddings": 48,
    "rope_scaling": {"type": "longrope", "short_factor": [1.0] * 4, "long_factor": [3.0] * 4},
}
SETTINGS = {
    "gemma": {"head_dim": 16},
    "gemma3_text": {"head_dim": 16, **MIXED_LAYERS},
    "glm4": {"head_dim": 8},
    "granite": {"logits_scaling": 2.0, "attention_multiplier": 0.2},
    "mistral": {"sliding_window": 8},
    "mixtral": {"sliding_window": 8, "num_local_experts": 4},
    "phi3": {"sliding_window": 8},
    "qwen2": {"use_sliding_window": True, **MIXED_LAYERS},
    "qwen3": {"head_dim": 16},
    "qwen3_moe": {
        "num_experts": 4,
        "num_experts_per_tok": 2,
        "moe_intermediate_size": 16,
        "use_sliding_window": True,
        "sliding_window": 8,
    },
    "smollm3": {"no_rope_layers": [1, 0]},
}
CASES = [
    *[(name, SETTINGS.get(name, {}), "continuous") for name in sorted(PACKED_MODEL_TYPES)],
    ("bloom", {}, "plain"),  # ALiBi
    ("gemma2", {"head_dim": 16, **MIXED_LAYERS}, "plain"),  # capped attention scores
    ("lfm2", {"layer_types": ["conv", "full_attention"]}, "plain"),  # hybrid
    ("mamba", {"state_size": 4}, "plain"),  # recurrent
    ("phi3", LONGROPE, "plain"),
    ("rwkv", {}, "plain"),  # ignores the padding mask
]
CONTINUATIONS = (" A", " B", " the capital of France", " the capital is B", " the capital", " A", "nswer")


@pytest.mark.parametrize(("architecture", "settings", "path"), CASES, ids=[f"{c[0]}-{c[2]}" for c in CASES])
def test_engine_agrees_with_plain_transformers(tmp_path, architecture, settings, path):
    folder = tiny_model(tmp_path, architecture=architecture, **settings)
    reference, prompts = Reference(folder), score_like_prompts()
    batch_size = 3 if path == "continuous" else None
    engine = TransformersEngine(EngineConfig(str(folder), dtype="float32", batch_size=batch_size))
    assert engine.describe().environment["batching"] == path

    requests = [Request(n, prompt, 4 + 7 * (n % 2)) for n, prompt in enumerate(prompts)]
    found = [result.token_ids for result in in_order(engine.generate(requests))]
    assert found == [reference.greedy(request.prompt, request.max_tokens) for request in requests]
    assert len(set(found)) > 2

    asked = [LikelihoodRequest(n, prompt, CONTINUATIONS) for n, prompt in enumerate(prompts[:3])]
    plain = in_order(engine.loglikelihood(asked))
    for request, result in zip(asked, plain, strict=True):
        assert result.logprobs == pytest.approx(
            reference.likelihoods(request.prompt, CONTINUATIONS), abs=2e-3
        )

    passes = [LikelihoodRequest(n, prompts[0], CONTINUATIONS, 0.1, seed) for n, seed in enumerate((1, 2, 1))]
    first, second, again = (result.logprobs for result in in_order(engine.loglikelihood(passes)))
    assert first == pytest.approx(again, abs=2e-3)
    assert first != pytest.approx(second, abs=2e-3)
    assert first != pytest.approx(plain[0].logprobs, abs=2e-3)
