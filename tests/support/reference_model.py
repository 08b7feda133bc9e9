"""What plain transformers gives, one sequence at a time, for the engine to be compared with."""

import random

import torch
from transformers import AutoModelForCausalLM

from steady_eval.engines.base import EngineConfig, Message, Prompt
from steady_eval.engines.chat import ChatTokenizer

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_WORDS = "what is the capital of France solve this problem step by step 7 42"


def asking(question):
    return Prompt((Message("user", question),))


def score_like_prompts(items=2):
    """Prompts of mixed lengths that share instructions, questions and whole texts."""
    words = _WORDS.split()
    prompts = []
    for item in range(items):
        question = " ".join(random.Random(item).choices(words, k=4 + 17 * item))
        for instruction, options in [("Answer:", "A B"), ("Answer:", "B A"), ("Solve this.", "A B")]:
            prompts.append(asking(f"{instruction} {question} {options}"))
        prompts.append(prompts[-1])
    return prompts


def in_order(results):
    return sorted(results, key=lambda result: result.id)


class Reference:
    def __init__(self, folder):
        self.chat = ChatTokenizer(EngineConfig(str(folder)))
        self.model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).to(DEVICE)

    def greedy(self, prompt, max_tokens):
        ids = torch.tensor([self.chat.encode(prompt)], device=DEVICE)
        output = self.model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            max_new_tokens=max_tokens,
            do_sample=False,
            pad_token_id=1,
        )
        return tuple(t for t in output[0, ids.shape[1] :].tolist() if t not in self.chat.end_token_ids)

    @torch.inference_mode()
    def logprobs(self, ids, count):
        """Those of the last `count` tokens."""
        logits = self.model(torch.tensor([ids], device=DEVICE), use_cache=False).logits[0, -count - 1 : -1]
        return logits.log_softmax(-1)[range(count), ids[-count:]].tolist()

    def likelihoods(self, prompt, continuations):
        return [sum(self.logprobs(*pair)) for pair in self.chat.encode_continuations(prompt, continuations)]
