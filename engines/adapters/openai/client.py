"""The connection to a server. Nothing that leaves this module holds the key."""

from __future__ import annotations

import json
import os
import random
import re
import threading
import time
from collections.abc import Mapping
from concurrent import futures
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

from ....common.errors import InputError

_KEY_VARIABLE = "OPENAI_API_KEY"
_NO_KEY = "none"  # the client insists on one
# A key shorter than this is a placeholder such as EMPTY, which a model may well write.
_SHORTEST_SECRET = 16
_ERROR_LENGTH = 500
# A busy server recovers. A 500 tends to repeat, and must soon show whether every request meets it.
_RETRIES, _RETRIES_OF_500 = 8, 3
_LONGEST_BACKOFF, _LONGEST_RETRY_AFTER = 8.0, 120.0


class Refusal(Exception):
    """A request that failed. `status` is None if no HTTP answer came. `code` is the server's own."""

    def __init__(self, status: int | None, message: str, code: str = "", wait: float = 0.0) -> None:
        super().__init__(message)
        self.status, self.code, self.wait = status, code, wait

    @property
    def is_out_of_credit(self) -> bool:
        return self.status == 402 or "insufficient_quota" in self.code

    @property
    def may_pass(self) -> bool:
        """Whether the same request may succeed a little later."""
        transient = self.status is None or self.status in (408, 409, 429) or self.status >= 500
        return transient and not self.is_out_of_credit


class Client:
    """It retries by itself: the openai library would retry a spent quota, and bounds no whole attempt."""

    def __init__(self, base_url: str | None, options: Mapping[str, Any]) -> None:
        import openai

        self.version = openai.__version__
        self.origin = _origin(base_url)
        self.key_variable: str = options.get("api_key_env") or _KEY_VARIABLE
        self._key = _read_key(self.key_variable, required="api_key_env" in options)
        self._timeout: float = min(options.get("timeout", 600.0), threading.TIMEOUT_MAX)
        self._retries: int | None = options.get("max_retries")
        self._client = openai.OpenAI(
            base_url=base_url,
            api_key=self._key or _NO_KEY,
            max_retries=0,
            timeout=openai.Timeout(self._timeout, connect=min(self._timeout, 10.0)),
            # Prompts go to the address that the user gave, and nowhere else.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def chat(self, body: Mapping[str, Any], *, patient: bool = True) -> Any:
        """The server's answer, as plain JSON values."""
        tried = 0
        while True:
            try:
                return self._attempt(body)
            except Refusal as refusal:
                usual = _RETRIES_OF_500 if refusal.status == 500 else _RETRIES
                retries = usual if self._retries is None else self._retries
                is_last = tried >= (retries if patient else min(retries, _RETRIES_OF_500))
                if is_last or not refusal.may_pass or refusal.wait > _LONGEST_RETRY_AFTER:
                    raise
                backoff = min(0.5 * 2 ** min(tried, 8), _LONGEST_BACKOFF) * random.uniform(0.75, 1)
                time.sleep(refusal.wait or backoff)
                if self._client.is_closed():
                    raise
            tried += 1

    def close(self) -> None:
        self._client.close()

    def _attempt(self, body: Mapping[str, Any]) -> Any:
        """In a thread of its own, since a socket's timeout starts again with every byte."""
        outcome: futures.Future[Any] = futures.Future()
        deadline = time.monotonic() + self._timeout

        def post() -> None:
            try:
                outcome.set_result(self._post(body, deadline))
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=post, daemon=True).start()
        try:
            return outcome.result(self._timeout)
        except futures.TimeoutError:
            raise _too_slow() from None

    def _post(self, body: Mapping[str, Any], deadline: float) -> Any:
        import openai

        create, content = self._client.chat.completions.with_streaming_response.create, bytearray()
        try:
            with create(model=body["model"], messages=body["messages"], extra_body=dict(body)) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if time.monotonic() > deadline:
                        break  # hanging up lets the server stop too
        except openai.APIStatusError as error:
            raise self._refusal(error.status_code, error.response.text, error.response.headers) from None
        except openai.APITimeoutError:
            raise _too_slow() from None
        except UnicodeError:
            raise Refusal(400, "The prompt is not valid Unicode") from None
        except Exception as error:  # in the body, the HTTP library's own types get through
            raise Refusal(None, self._error_text(f"No connection: {error.__cause__ or error}")) from None
        if time.monotonic() > deadline:
            raise _too_slow()
        text = content.decode(errors="replace")
        answer = _json(self._without_key(text) if len(self._key) >= _SHORTEST_SECRET else text)
        # A gateway sends its 200 before the model has run, and then the real status in the body.
        if stated := _stated_error(answer):
            code = str(stated.get("code"))
            raise self._refusal(int(code) if re.fullmatch("[45][0-9][0-9]", code) else 500, text, {})
        if not answer.get("choices"):
            raise Refusal(response.status_code, f"Not a chat completion: {self._error_text(text)}")
        return answer

    def _refusal(self, status: int, text: str, headers: Mapping[str, str]) -> Refusal:
        said = "" if status == 401 else self._error_text(text)  # servers quote part of a key that they reject
        stated = _stated_error(_json(text))
        code = f"{stated.get('code')} {stated.get('type')}"
        return Refusal(
            status, f"HTTP {status} {said}".strip(), code, _seconds(headers.get("retry-after", ""))
        )

    def _error_text(self, text: str) -> str:
        return " ".join(self._without_key(text).split())[:_ERROR_LENGTH]

    def _without_key(self, text: str) -> str:
        if not self._key:
            return text
        escaped = json.dumps(self._key)[1:-1]
        spellings = "|".join(map(re.escape, (escaped.replace("/", "\\/"), escaped, self._key)))
        is_secret = len(self._key) >= _SHORTEST_SECRET
        return re.sub(spellings if is_secret else rf"(?<!\w)({spellings})(?!\w)", "[key]", text)


def _origin(base_url: str | None) -> str:
    """Scheme, host and port: the only part of the address that is ever shown or stored."""
    if not base_url:
        raise InputError("The openai engine needs --base-url, the server's address. There is no default.")
    try:
        parts = urlsplit(base_url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not base_url.isprintable() or " " in base_url:
        raise InputError("--base-url must look like http://HOST:PORT/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(f"--base-url must hold no credentials or query. Put the key in {_KEY_VARIABLE}.")
    return f"{parts.scheme}://{parts.netloc}"


def _read_key(variable: str, required: bool) -> str:
    key = os.environ.get(variable, "").strip()
    if required and not key:
        # The name is not repeated: it may be the key itself, given by mistake.
        raise InputError("--api-key-env must name an environment variable that is set and holds the key.")
    if not re.fullmatch(r"[!-~]*", key):
        raise InputError(
            f"The key in {variable} holds spaces or characters that are not ASCII. Set it again."
        )
    return key


def _too_slow() -> Refusal:
    return Refusal(None, "No answer in time (--timeout)")


def _json(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _stated_error(answer: Mapping[str, Any]) -> dict[str, Any]:
    choices = answer.get("choices")
    for holder in (answer, *(choices if isinstance(choices, list) else ())):
        if isinstance(holder, Mapping) and (error := holder.get("error")):
            return error if isinstance(error, dict) else {"message": error}
    return {}


def _seconds(retry_after: str) -> float:
    """The header holds seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return 0.0
