"""Stand-ins for Google Cloud Storage and the Hugging Face hub: enough of their HTTP to list and read."""

import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, unquote, urlsplit


def handler_for(folder):
    """Serves the folder as the bucket `bucket`, and as the dataset `team/runs`."""

    def contents():
        return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}

    def below(prefix, is_recursive):
        names = [name for name in contents() if name.startswith(prefix)]
        folders = {prefix + name[len(prefix) :].split("/")[0] for name in names} - set(names)
        return [n for n in names if is_recursive or "/" not in n[len(prefix) :]], sorted(folders)

    def described(name):
        data = contents()[name]
        digest = hashlib.sha1(data).hexdigest()
        stored = {"kind": "storage#object", "bucket": "bucket", "name": name, "etag": digest}
        return {**stored, "type": "file", "path": name, "oid": digest, "size": len(data)}

    def answer(path, query):
        if match := re.fullmatch(
            r"/(?:download/storage/v1/b/bucket/o|datasets/team/runs/resolve/main)/(.+)", path
        ):
            return contents()[match[1]]
        if match := re.fullmatch(r"/storage/v1/b/bucket/o/(.+)", path):
            return {key: value for key, value in described(match[1]).items() if key != "type"}
        if path.rstrip("/") == "/storage/v1/b/bucket/o":
            files, folders = below(query.get("prefix", [""])[0], "delimiter" not in query)
            prefixes = [f"{name}/" for name in folders if "delimiter" in query]
            return {"kind": "storage#objects", "items": [*map(described, files)], "prefixes": prefixes}
        if match := re.fullmatch(r"/api/datasets/team/runs/tree/main/?(.*)", path):
            files, folders = below(
                match[1] and f"{match[1]}/", query["recursive"][0].lower() in ("true", "1")
            )
            return [*map(described, files), *({"type": "directory", "path": n, "oid": "0"} for n in folders)]
        return {"/api/datasets/team/runs": {"id": "team/runs"}}[path.removesuffix("/revision/main")]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url, status = urlsplit(self.path), 200
            try:
                body = answer(unquote(url.path), parse_qs(url.query))
            except KeyError:
                body, status = {}, 404
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            if span := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
                body, status = body[int(span[1]) : int(span[2]) + 1], 206
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    return Handler
