"""A scripted OpenAI-compatible server on loopback."""

import json
import random
import threading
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


def failure(status, message="failed", **headers):
    return status, {"error": {"message": message}}, headers


def seeded_answer(body):
    seed = body.get("seed") if body["temperature"] else 0
    stream = random.Random(f"{seed} {body['messages']}")
    return completion(f"{stream.random()} The best answer is {stream.choice('ABCD')}")


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, client_address):
        """A client that has given up waiting is expected."""


@contextmanager
def chat_server():
    """Yields an object with the `url`, the `requests` seen, and `answer`, which a test may replace.

    `answer(body)` gives a status, a JSON value or bytes, and optionally headers.
    """
    script = SimpleNamespace(requests=[], answer=seeded_answer)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            script.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
            status, payload, *headers = script.answer(body)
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
