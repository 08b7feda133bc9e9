"""Enough of the Hugging Face hub, on loopback, for its real clients to download models and datasets."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

_API = re.compile(r"/api/(?:models|datasets)/([^/]+/[^/]+)(?:/(revision|tree)/([^/]+)/?(.*))?")
_FILE = re.compile(r"(?:/datasets)?/([^/]+/[^/]+)/resolve/([^/]+)/(.+)")


@contextmanager
def hub_server():
    """Yields the `url`, the `requests` seen, and `push(repository, files)`, which returns the new commit."""
    commits, newest, requests = {}, {}, []

    def push(repository, files):
        commit = newest[repository] = hashlib.sha1(repr((repository, files)).encode()).hexdigest()
        commits[commit] = files
        return commit

    def answer(path):
        """A body, or None if there is no such thing, and the commit."""
        match = _API.fullmatch(path) or _FILE.fullmatch(path)
        if not match or match[1] not in newest:
            return None, None
        revision = match[3] if match.re is _API else match[2]
        files = commits.get(commit := revision if revision in commits else newest[match[1]])
        if match.re is _FILE:
            return files.get(match[3]), commit
        if match[2] == "tree":
            listing = [
                {"type": "file", "path": name, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
                for name, content in files.items()
            ]
            return None if match[4] else json.dumps(listing).encode(), commit
        siblings = [{"rfilename": name} for name in files]
        return json.dumps({"id": match[1], "sha": commit, "siblings": siblings}).encode(), commit

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            body, commit = answer(unquote(urlsplit(self.path).path))
            self.send_response(404 if body is None else 200)
            if body is None:
                self.send_header("X-Error-Code", "EntryNotFound" if commit else "RepoNotFound")
            self.send_header("X-Repo-Commit", commit or "")
            self.send_header("ETag", f'"{hashlib.sha1(body or b"").hexdigest()}"')
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body or b"")

        do_HEAD = do_POST = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", push=push, requests=requests)
        finally:
            server.shutdown()
