"""An engine that answers at once, with text that depends on the request alone."""

import hashlib
import itertools
import os
import signal
import subprocess
import sys
from dataclasses import replace

from steady_eval.common.errors import InputError
from steady_eval.engines.base import Completion, Engine, EngineInfo, Likelihoods


class InstantEngine(Engine):
    """Takes `window` requests at a time and answers them backwards. `asked` keeps what it was sent.

    `fails` and `too_long` pick requests by their rendered prompt. `identity` adds to the identity.
    """

    name = "instant"
    capabilities = frozenset({"token_logprobs", "loglikelihood", "raw_text", "dropout"})

    def __init__(self, *, window=7, fails=None, too_long=None, seeded=True, node="one", **identity):
        self.window, self.fails, self.too_long, self.seeded = window, fails, too_long, seeded
        self.info = EngineInfo({"engine": self.name, "model": "stub", **identity}, {"node": node})
        self.asked = []
        self.closed = False

    def describe(self):
        return self.info

    def generate(self, requests):
        return self._answer_all(requests, self.complete)

    def loglikelihood(self, requests):
        return self._answer_all(requests, self.score)

    def close(self):
        self.closed = True

    def _answer_all(self, requests, answer):
        requests = iter(requests)
        while batch := list(itertools.islice(requests, self.window)):
            self.asked += batch
            yield from map(answer, reversed(batch))

    def complete(self, request):
        prompt = rendered(request.prompt)
        if self.fails and self.fails(prompt):
            return Completion(request.id, None, "error", error="out of luck")
        if self.too_long and self.too_long(prompt):
            return Completion(request.id, None, "prompt_too_long", len(prompt), prompt_text=prompt)
        stream = request.seed if request.temperature and self.seeded else None
        noise = hashlib.sha256(ascii((prompt, stream)).encode()).hexdigest()
        text = f"{noise[:12]}. The answer is {'AB'[int(noise, 16) % 2]}"
        logprobs = (-0.5, -1.5) if request.logprobs else None
        return Completion(request.id, text, "stop", len(prompt), 2, prompt, token_logprobs=logprobs)

    def score(self, request):
        noise = request.dropout * (request.seed % 97) if self.seeded else 0
        logprobs = tuple(-float(len(continuation)) - noise for continuation in request.continuations)
        halves = tuple((value / 2, value / 2) for value in logprobs)
        return Likelihoods(request.id, logprobs, prompt_text=rendered(request.prompt), token_logprobs=halves)


class WordyEngine(InstantEngine):
    """A response would take 1 to 20 tokens, and is cut at the request's limit."""

    def complete(self, request):
        result = super().complete(request)
        if result.text is None:
            return result
        tokens = 1 + int(result.text[:12], 16) % 20
        if tokens <= request.max_tokens:
            return replace(result, completion_tokens=tokens)
        return replace(
            result, text=result.text[:12], finish_reason="length", completion_tokens=request.max_tokens
        )


def rendered(prompt):
    return "".join(f"<{role}>{content}" for role, content in prompt.messages) + prompt.text


def mortal_engine(folder):
    """The first replica to reach one question is killed there, with other requests in hand."""

    def die_once(prompt):
        (folder / f"{os.getpid()}.worked").touch()
        if "thing 7?" in prompt and not (folder / "killed").exists():
            (folder / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)

    return InstantEngine(fails=die_once)


def refusing_engine():
    raise InputError("No such model.")


def ranked_engine():
    return InstantEngine(node=sorted(name for name in os.environ if "MPI" in name or "PMI" in name))


def worker_engine():
    """It prints, as runtimes do, and starts a worker that it never stops."""
    print("loading")
    worker = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
    return InstantEngine(node=(os.environ["CUDA_VISIBLE_DEVICES"], worker.pid))
