"""Remote paths, against servers on loopback, with made-up credentials and no lookup of instance metadata."""

import json
import os
import socket
import subprocess
import sys
import threading
from http.server import ThreadingHTTPServer

import pytest

from steady_eval.common.errors import InputError
from steady_eval.gate import gate
from steady_eval.generate import generate
from steady_eval.score import score
from support.instant_engine import InstantEngine
from support.logs import generated, write_lm_eval
from support.rows import prompt_rows, write_archive, write_jsonl
from support.runs import write_questions
from support.stores import handler_for
from support.table_files import write_workbook

SECRET = "made-up/se@cret"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """None of the user's own credentials or settings, and no host but this one."""
    for name in list(os.environ):
        if name.upper().startswith(("AWS_", "GOOGLE_", "HF_", "SSH_", "FSSPEC_")) or "PROXY" in name.upper():
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("STEADY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    look_up = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        assert host == "127.0.0.1"
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    return tmp_path / "home"


@pytest.fixture(scope="module")
def moto():
    pytest.importorskip("s3fs")
    server = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def bucket(moto, monkeypatch, home):
    import s3fs

    monkeypatch.setenv("AWS_ENDPOINT_URL", moto)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "made-up-key")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    s3fs.S3FileSystem.clear_instance_cache()
    system = s3fs.S3FileSystem(skip_instance_cache=True)
    system.mkdir("bucket")
    yield system
    system.invalidate_cache()
    system.rm("bucket", recursive=True)


@pytest.fixture
def node(tmp_path, home):
    """An SFTP server for the folder `node`, which is in known_hosts. Gives its host and port."""
    pytest.importorskip("sshfs")
    import asyncssh
    from fsspec.asyn import get_loop, sync

    class Server(asyncssh.SSHServer):
        def password_auth_supported(self):
            return True

        def validate_password(self, username, password):
            return (username, password) == ("me", SECRET)

    async def listen():
        return await asyncssh.listen(
            "127.0.0.1",
            0,
            server_factory=Server,
            server_host_keys=[key],
            sftp_factory=lambda channel: asyncssh.SFTPServer(channel, chroot=bytes(tmp_path / "node")),
        )

    key = asyncssh.generate_private_key("ssh-ed25519")
    (tmp_path / "node").mkdir()
    server = sync(get_loop(), listen)
    (home / ".ssh").mkdir(parents=True)
    (home / ".ssh/known_hosts").write_text(
        f"[127.0.0.1]:{server.get_port()} {key.export_public_key().decode()}"
    )
    yield f"127.0.0.1:{server.get_port()}"
    get_loop().call_soon_threadsafe(server.close)


@pytest.fixture
def run(tmp_path):
    write_archive(tmp_path / "run", lambda item, arm, variant, seed: "AB"[item == "q1"])
    return tmp_path / "run"


def test_a_run_is_packed_to_s3_and_scores_the_same_from_there(bucket, run, steady):
    steady("pack", run, "--out", "s3://bucket/runs/run")
    assert "already exists" in steady("pack", run, "--out", "s3://bucket/runs/run/", status=2).stderr
    bucket.pipe("bucket/runs/model.safetensors", b"weights")
    first, second = (steady("score", "s3://bucket/runs", "--format", "json") for _ in range(2))
    assert json.loads(first.stdout)["results"] == score(run).to_dict()["results"]
    assert ("Fetching s3://bucket/runs: 4 files" in first.stderr, "Fetching" in second.stderr) == (
        True,
        False,
    )


def test_a_baseline_may_be_remote(bucket, tmp_path, steady):
    old, flags = tmp_path / "old", ("--tolerance", 0.9, "--parser", "strict")
    generate(InstantEngine(), write_questions(tmp_path / "q.jsonl", 8), old, arms="order", progress=False)
    steady("pack", old, "--out", url := "s3://bucket/old")
    assert gate(url, InstantEngine(), tmp_path / "new", tolerance=0.9, parser="strict", progress=False).passed
    bucket.pipe("bucket/old.json", steady("score", old, *flags[2:], "--format", "json").stdout.encode())
    for baseline in (url, "s3://bucket/ol[d]", "s3://bucket/old.json"):
        assert steady("check", tmp_path / "new", "--baseline", baseline, *flags).stdout.startswith("PASS")
    assert "its scores" in steady("gate", "--baseline", baseline, "--replay", url, *flags, status=2).stderr
    assert "No recorded setting differs" in steady("compare", url, old, *flags[2:]).stdout


def test_the_cache_follows_changes_and_deletions(bucket, tmp_path):
    def put(name, letter):
        bucket.put_file(str(write_jsonl(tmp_path / "x.jsonl", prompt_rows(letter))), f"bucket/{name}.jsonl")

    def found(url):
        return {result.run: result.accuracy for result in score(url).results}

    put("one", "B")
    put("two", "B")
    assert found("s3://bucket") == {"one": 1, "two": 1}
    put("one", "C")
    assert found("s3://bucket/o*.jsonl") == {"one": 0}
    bucket.rm("bucket/two.jsonl")
    assert found("s3://bucket") == {"one": 0}


def test_every_file_that_a_command_reads_may_be_remote(bucket, tmp_path, steady):
    bucket.pipe("bucket/rows.csv", b"item,response\n1,A\n2,A\n")
    bucket.pipe("bucket/golds.csv", b"id,answer\n1,A\n2,B\n")
    bucket.pipe("bucket/labels.csv", b"item,label\n1,A\n")
    given = ["s3://bucket/rows.csv", "--gold", "s3://bucket/golds.csv"]
    bucket.pipe("bucket/base.json", steady("score", *given, "--format", "json").stdout_bytes)
    steady("check", *given, "--baseline", "s3://bucket/base.json", "--tolerance", "0.99")
    steady("compare", "s3://bucket/rows.csv", *given)
    steady("audit", *given, "--labels", "s3://bucket/labels.csv")
    assert "50.0" in steady("report", *given, "--format", "markdown").stdout
    assert (
        "--rows must be on this machine" in steady("score", *given, "--rows", "s3://b/x.csv", status=2).stderr
    )


COMMANDS = {
    "score": "score {new} --format json",
    "compare": "compare {old} {new} --format json",
    "check": "check {new} --baseline {old} --tolerance 0.9 --format json",
    "gate": "gate --replay {new} --baseline {old} --tolerance 0.9 --format json",
    "audit": "audit {new} --format json",
    "crs": "crs {new} --reference-ece 0.5 --resamples 0 --format json",
    "report": "report {new} --format markdown",
    "show": "show {new} --item 1 --format json",
    "sql": "sql {new} --query from/**/results --format json",
}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_reads_a_remote_sheet_as_it_would_plain_rows(bucket, tmp_path, steady, command):
    said = [[n, "AAAB"[n % 4], 0.9] for n in range(1, 21)]
    for name in ("old", "new"):
        rows = [{"item": n, "gold": "A", "response": text, "confidence": sure} for n, text, sure in said]
        write_jsonl(tmp_path / f"{name}.jsonl", rows)
        header = ["id", "said", "confidence"]
        book = write_workbook(tmp_path / "x.xlsx", draft=[header, [1, "C", 1]], final=[header, *said])
        bucket.put_file(str(book), f"bucket/{name}.xlsx")
    bucket.pipe("bucket/golds.csv", ("id,answer\n" + "".join(f"{n},A\n" for n, _, _ in said)).encode())

    def printed(place, *flags):
        words = [
            word.format(old=place.format("old"), new=place.format("new"))
            for word in COMMANDS[command].split()
        ]
        return steady(*words, *flags).stdout

    flags = [
        "--gold",
        "s3://bucket/golds.csv",
        "--sheet",
        "final",
        "--map",
        "item=id",
        "--map",
        "response=said",
    ]
    assert printed("s3://bucket/{}.xlsx", *flags) == printed(f"{tmp_path}/{{}}.jsonl")


def test_a_hint_names_the_url_and_remote_logs_take_a_filter(bucket, tmp_path, steady):
    bucket.pipe("bucket/mine/rows.csv", b"id,output,target\n1,A,A\n")
    assert "steady score s3://bucket/mine --map" in steady("score", "s3://bucket/mine", status=2).stderr
    records = [generated(exact_match=verdict, filter=name) for name, verdict in (("a", 0.0), ("b", 1.0))]
    write_lm_eval(tmp_path / "logs", {"gsm8k": records})
    bucket.put(str(tmp_path / "logs"), "bucket/logs", recursive=True)
    [result] = score("s3://bucket/logs", log_filter="b").results
    assert (result.run, result.logged_accuracy) == ("org/model", 1)


def test_errors_name_the_url(bucket):
    bucket.pipe("bucket/rows.csv", b"item,gold,response\n1,A,A\n2,,A\n")
    with pytest.raises(InputError, match=r"^s3://bucket/rows.csv, line 3: gold is empty"):
        score("s3://bucket/rows.csv")
    with pytest.raises(InputError, match=r"^s3://bucket/absent: there is no such file"):
        score("s3://bucket/absent")


def test_a_key_cannot_lead_out_of_the_cache(bucket):
    bucket.pipe("bucket/a/../../x.csv", b"item,gold,response\n1,A,A\n")
    with pytest.raises(InputError, match="may not hold"):
        score("s3://bucket/a/../../x.csv")


def test_ssh_reads_and_writes_and_no_password_is_kept_or_shown(node, run, tmp_path, steady):
    url = f"ssh://me:{SECRET}@{node}"
    said = steady("pack", run, "--out", f"{url}/packed/run").output
    (tmp_path / "node/empty").mkdir()
    (tmp_path / "node/packed/link.jsonl").symlink_to("../rows.jsonl")
    for letter, accuracy in (("B", 1), ("C", 0)):  # of one size, and perhaps within a second
        write_jsonl(tmp_path / "node/rows.jsonl", prompt_rows(letter))
        link, *packed = score(f"{url}/packed").results
        assert (link.accuracy, packed) == (accuracy, score(run).results)
    for wrong in (f"{url}/empty", f"{url}/absent", f"ssh://me:{SECRET}2@{node}/packed"):
        said += steady("score", wrong, status=2).output
    said += steady("compare", f"{url}/packed/run", status=2).output
    kept = [f"{p} {p.is_file() and p.read_bytes()}" for p in (tmp_path / "cache").rglob("*")]
    assert f"ssh://me@{node}/absent" in said
    assert not [text for text in (said, *kept) if "made-up" in text or "cret" in text]


def test_an_unknown_ssh_host_is_refused(node, home):
    (home / ".ssh/known_hosts").write_text("")
    with pytest.raises(InputError, match=r"not trusted.*known_hosts"):
        score(f"ssh://me:{SECRET}@{node}/run")


@pytest.mark.parametrize(
    ("url", "library"), [("gs://bucket", "gcsfs"), ("hf://datasets/team/runs", "huggingface_hub")]
)
def test_gs_and_hf_are_read(tmp_path, url, library):
    write_archive(tmp_path / "store/runs/run")
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler_for(tmp_path / "store"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    # These libraries read their endpoints when they are imported.
    settings = {
        "STORAGE_EMULATOR_HOST": address,
        "FSSPEC_GS_TOKEN": "anon",
        "NO_GCE_CHECK": "true",
        "GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT": "false",
        "HF_ENDPOINT": address,
        "HF_HUB_DISABLE_TELEMETRY": "1",
    }
    command = [sys.executable, "-m", "steady_eval.cli", "score", f"{url}/runs", "--format", "json"]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, timeout=60)
    server.shutdown()
    if "needs the extra" in done.stderr:
        pytest.skip(f"{library} is not installed")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["results"] == score(tmp_path / "store/runs/run").to_dict()["results"]


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "s3fs", None)
    with pytest.raises(InputError, match=r"pip install '\.\[remote\]'"):
        score("s3://bucket/run")


@pytest.mark.parametrize("url", [f"s3://key:{SECRET}@bucket/run", f"ftp://me:{SECRET}@127.0.0.1/run"])
def test_a_url_that_is_refused_is_not_repeated(url):
    with pytest.raises(InputError) as caught:
        score(url)
    assert "cret" not in str(caught.value)
