"""The connection to a server. Nothing that leaves this module holds the key."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from ....common.errors import InputError

_KEY_VARIABLE = "OPENAI_API_KEY"
_NO_KEY = "none"  # the client insists on one
# A key shorter than this is a placeholder such as EMPTY, which a model may well write.
_SHORTEST_SECRET = 16
_ERROR_LENGTH = 500


class Refusal(Exception):
    """A request that failed, retries included. `status` is None if no HTTP answer came."""

    def __init__(self, status: int | None, message: str) -> None:
        super().__init__(message)
        self.status = status


class Client:
    """Backoff, with Retry-After, is the openai library's."""

    def __init__(self, base_url: str | None, key_variable: str | None, timeout: float) -> None:
        import openai

        self.version = openai.__version__
        self.origin = _origin(base_url)
        self.key_variable = key_variable or _KEY_VARIABLE
        self._key = _read_key(self.key_variable, required=key_variable is not None)
        self._client = openai.OpenAI(
            base_url=base_url,
            api_key=self._key or _NO_KEY,
            timeout=openai.Timeout(timeout, connect=min(timeout, 10.0)),
            # Prompts go to the address that the user gave, and nowhere else.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def chat(self, body: Mapping[str, Any], retries: int) -> Any:
        """The server's answer, as plain JSON values."""
        import openai

        completions = self._client.with_options(max_retries=retries).chat.completions
        try:
            response = completions.with_raw_response.create(
                model=body["model"], messages=body["messages"], extra_body=dict(body)
            ).http_response
        except openai.APIStatusError as error:
            # Servers quote part of a key that they reject.
            said = "" if error.status_code == 401 else self._error_text(error.response.text)
            raise Refusal(error.status_code, f"HTTP {error.status_code} {said}".strip()) from None
        except openai.APITimeoutError:
            raise Refusal(None, "No answer in time (--timeout)") from None
        except openai.APIError as error:
            raise Refusal(None, self._error_text(f"No connection: {error.__cause__ or error}")) from None
        except UnicodeError:
            raise Refusal(400, "The prompt is not valid Unicode") from None
        text = response.content.decode(errors="replace")
        try:
            answer = json.loads(self._without_key(text) if len(self._key) >= _SHORTEST_SECRET else text)
        except (ValueError, RecursionError):
            answer = None
        if not isinstance(answer, dict) or not answer.get("choices"):
            raise Refusal(response.status_code, f"Not a chat completion: {self._error_text(text)}")
        return answer

    def close(self) -> None:
        self._client.close()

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
