"""A scripted OpenAI-compatible server on loopback."""

import json
import math
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


def completion(content="Hello.", finish_reason="stop", tokens=2, logprobs=None, **message):
    choice = {
        "message": {"content": content, **message},
        "finish_reason": finish_reason,
        "logprobs": logprobs,
    }
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 5, "completion_tokens": tokens}}


def failure(status, message="failed", code=None, **headers):
    return status, {"error": {"message": message, "code": code}}, headers


def served(reply, **fields):
    return reply[0], reply[1] | fields


def seeded_answer(body):
    seed = body.get("seed") if body["temperature"] else 0
    stream = random.Random(f"{seed} {body['messages']}")
    return completion(f"{stream.random()} The best answer is {stream.choice('ABCD')}")


def reasoning_model(body):
    """As OpenAI and Azure serve one: it refuses most sampling, ignores the seed, and thinks first."""
    if "max_tokens" in body:
        return failure(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    if body.get("temperature", 1) != 1:
        return failure(400, "'temperature' does not support this value. Only the default (1) is supported.")
    if refused := body.keys() - {"model", "messages", "max_completion_tokens", "temperature", "seed"}:
        return failure(400, f"Unsupported parameter: {min(refused)}")
    if body["max_completion_tokens"] < 100:
        return failure(
            400, "Could not finish the message because max_tokens or model output limit was reached."
        )
    return seeded_answer(body | {"temperature": 1, "seed": random.random()})


def ollama(body, context=200):
    """It takes any field, and cuts a long prompt without a word: old messages first, then tokens."""
    lengths = [len(message["content"].split()) for message in body["messages"]]
    while sum(lengths) > context and len(lengths) > 1:
        del lengths[0]
    usage = {"prompt_tokens": min(sum(lengths), context), "completion_tokens": 1}
    return served(seeded_answer(body), system_fingerprint="fp_ollama", usage=usage)


def sglang(body, original_logprobs=False):
    """Its log-probabilities come after the temperature, unless it was started to give the model's own."""
    temperature = 1 if original_logprobs else body["temperature"] or 1
    logprob = -math.log1p(math.exp(-0.5 / temperature))
    text = seeded_answer(body)[1]["choices"][0]["message"]["content"]
    return completion(text, logprobs={"content": [{"token": text, "logprob": logprob}]})


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, client_address):
        """A client that has given up waiting is expected."""


@contextmanager
def chat_server():
    """Yields an object with the `url`, the `requests` seen, and `answer`, which a test may replace.

    `answer(body)` gives a status, a JSON value, bytes or an iterator of bytes, and optionally headers.
    """
    script = SimpleNamespace(requests=[], answer=seeded_answer)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            script.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
            status, payload, *headers = script.answer(body)
            if isinstance(payload, Iterator):
                self.send_response(status)
                self.end_headers()
                self.wfile.writelines(payload)
                return
            data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
            self.send_response(status)
            for name, value in dict(
                *headers, Content_Length=len(data), Content_Type="application/json"
            ).items():
                self.send_header(name.replace("_", "-"), str(value))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *arguments):
            pass

    with _Server(("127.0.0.1", 0), Handler) as server:
        script.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield script
        finally:
            server.shutdown()
