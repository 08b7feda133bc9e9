"""Serves the pages, to this machine alone."""

from __future__ import annotations

import logging
import socket
from collections.abc import Callable

import flask
from werkzeug.serving import make_server

from ...common.errors import InputError

_LOOPBACK = "127.0.0.1"


def listen(port: int) -> socket.socket:
    """Taken before the scoring, so that a port in use is known at once."""
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Port {port} cannot be used. Give another --port, or 0 for any.") from error


def serve(app: flask.Flask, listener: socket.socket, announce: Callable[[str], object]) -> None:
    """Until Ctrl-C."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    port = listener.getsockname()[1]
    server = make_server(_LOOPBACK, port, app, threaded=True, fd=listener.fileno())
    announce(f"http://{_LOOPBACK}:{port}/")
    server.serve_forever()
