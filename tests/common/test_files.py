import codecs
import gzip
import math
import random
from pathlib import Path

import pytest
import zstandard

from steady_eval.common import files, limits
from steady_eval.common.encoding import decoding
from steady_eval.common.errors import InputError
from support.table_files import write

TEXT = "café “2×²” costs €5\nsecond line\n"


def read(path):
    with decoding(None, lambda warning: None), files.open_text(path) as stream:
        return stream.read()


@pytest.mark.parametrize("compress", [bytes, gzip.compress, zstandard.compress])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_every_encoding_gives_the_same_text(tmp_path, encoding, newline, compress):
    assert read(write(tmp_path / "x.txt", compress(TEXT.replace("\n", newline).encode(encoding)))) == TEXT


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("offset", [-2, -1, 0, 5])
def test_the_first_accent_may_come_late_and_straddle_a_chunk(tmp_path, encoding, offset):
    text = "x" * (2**21 + offset) + "€ é"
    assert read(write(tmp_path / "x.txt", text.encode(encoding))) == text


def test_a_lone_accent_at_the_very_end_is_windows_1252(tmp_path):
    assert read(write(tmp_path / "x.txt", b"caf\xe9")) == "café"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("é\n".encode() + "é\n".encode("cp1252"), "mixes UTF-8"),
        (b"PK\x03\x04\x14\x00", "Excel"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (gzip.compress(TEXT.encode())[:-10], "cut short"),
        (zstandard.compress(TEXT.encode())[:-5], "cut short"),
    ],
    # gzip's bytes hold the time, and the workers must agree on every test's name.
    ids=["mixed", "zip", "lfs", "gzip", "zstd"],
)
def test_what_cannot_be_read_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path / "x.csv", content))


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
def test_joined_compressed_files_are_read_whole(tmp_path, compress):
    with files.open_bytes(write(tmp_path / "x", compress(b"one\n") + compress(b"two\n"))) as stream:
        assert stream.read() == b"one\ntwo\n"


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
def test_decompressed_size_is_limited(tmp_path, monkeypatch, compress):
    monkeypatch.setattr(limits, "MAX_DECOMPRESSED_BYTES", 1000)
    with pytest.raises(InputError, match="more than 1,000 bytes"):
        read(write(tmp_path / "x", compress(b"a" * 1001)))


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
def test_a_file_that_would_pass_the_limit_is_refused_long_before_it(tmp_path, monkeypatch, compress):
    part = random.Random(0).randbytes(2**19).hex().encode()
    content, path = part * 32, write(tmp_path / "x", compress(part, 1) * 32)
    monkeypatch.setattr(limits, "MAX_DECOMPRESSED_BYTES", len(content) + 2**20)
    with files.open_bytes(path) as stream:
        assert len(stream.read()) == len(content)
    monkeypatch.setattr(limits, "MAX_DECOMPRESSED_BYTES", len(content) // 2)
    with pytest.raises(InputError, match="more than"), files.open_bytes(path) as stream:
        stream.read(len(content) // 16)


def test_a_missing_file_or_a_folder_is_bad_input(tmp_path):
    for path in (tmp_path / "absent", tmp_path):
        with pytest.raises(InputError, match="cannot read it"):
            read(path)


def test_read_json_takes_what_python_writes(tmp_path):
    value = files.read_json(
        write(tmp_path / "x.json", codecs.BOM_UTF8 + b'{"a": NaN, "b": ["\\ud800", 0.50]}')
    )
    assert math.isnan(value["a"])
    assert value["b"] == ["\ufffd", 0.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"a": 1,\n"b" 2}', "line 3: not valid JSON"),
        ("[" * 65 + "]" * 65, "at most 64 levels"),
        ("[" * 100_000, "at most 64 levels"),
        ("", "line 1: not valid JSON"),
    ],
    ids=range(4),
)
def test_read_json_refuses(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        files.read_json(write(tmp_path / "x.json", text))


def test_a_document_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOCUMENT_BYTES", 10)
    with pytest.raises(InputError, match="JSON Lines"):
        files.read_json(write(tmp_path / "x.json", "[1, 2, 3, 4, 5]"))


def test_names():
    assert files.data_suffix(Path("x.v2.JSONL.gz")) == ".jsonl"
    assert files.data_stem(Path("x.v2.JSONL.gz")) == "x.v2"
    assert files.data_suffix(Path("x.csv")) == ".csv"
