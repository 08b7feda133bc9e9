"""Building, caching and refusing TensorRT-LLM engines."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("transformers")
pytest.importorskip("torch")

from steady_eval.engines.adapters.trtllm.store import EngineSpec
from steady_eval.engines.base import EngineConfig
from steady_eval.engines.registry import open_engine
from support.stand_ins import trtllm
from support.stand_ins.decoding import show_gpus
from support.tiny_model import tiny_model

# It announces each build, and finishes it when a line arrives.
BUILDER = """
import sys
from steady_eval.engines.adapters.trtllm.store import EngineSpec, find_or_build

def build(folder):
    folder.mkdir()
    (folder / "config.json").write_text("{}")
    print("building", flush=True)
    sys.stdin.readline()
    (folder / "rank0.engine").write_text("engine")

spec = EngineSpec("weights", "sm90", "1.2.1", "auto", None, None, 1, 1, 8, 64, False)
print(find_or_build(spec, "model", build).folder.name)
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return str(tiny_model(tmp_path_factory.mktemp("tiny")))


@pytest.fixture(scope="module")
def other_model(tmp_path_factory):
    return str(tiny_model(tmp_path_factory.mktemp("other"), seed=1))


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("STEADY_CACHE", str(tmp_path))
    return tmp_path / "engines"


@pytest.fixture
def library(monkeypatch):
    return trtllm.install(monkeypatch, "1.2.1")


@pytest.fixture
def build(steady, model):
    def build(*flags):
        result = steady("engine", "build", "--model", model, "--format", "json", *flags)
        return json.loads(result.stdout)["engines"][0]

    return build


@pytest.fixture
def listed(steady):
    return lambda: json.loads(steady("engine", "list", "--format", "json").stdout)["engines"]


def start_builder():
    pipe = subprocess.PIPE
    return subprocess.Popen([sys.executable, "-c", BUILDER], stdin=pipe, stdout=pipe, stderr=pipe, text=True)


def test_settings_reach_the_builder_and_the_list(library, build, listed, steady):
    flags = "--tensor-parallel 2 --pipeline-parallel 2 --dtype bfloat16 --quantization FP8 --batch-size 8"
    built = build(
        *flags.split(), "--max-length", 512, "--engine-option", "calib_dataset=abisee/cnn_dailymail"
    )
    (args,) = library.builds
    assert (args.tensor_parallel_size, args.pipeline_parallel_size, args.dtype) == (2, 2, "bfloat16")
    assert (args.quant_config.quant_algo, args.calib_config.calib_dataset) == (
        trtllm.QuantAlgo.FP8,
        "abisee/cnn_dailymail",
    )
    assert (args.build_config.max_batch_size, args.build_config.max_seq_len) == (8, 512)
    assert all(instance.is_shut_down for instance in library.instances)
    assert listed() == [built]
    assert built["key"] in steady("engine", "list", "--format", "markdown").stdout


def test_calibration_data_is_told_apart_by_content(library, build, tmp_path):
    def key(dataset):
        return build("--quantization", "fp8", "--engine-option", f"calib_dataset={dataset}")["key"]

    for place, text in [("news", "Rain."), ("copy", "Rain."), ("code", "x = 1")]:
        (tmp_path / place / "data").mkdir(parents=True)
        (tmp_path / place / "data" / "train.txt").write_text(text)
    assert key(tmp_path / "news/data") == key(tmp_path / "copy/data") != key(tmp_path / "code/data")
    assert key("one/cnn_dailymail") != key("other/cnn_dailymail")


def test_a_built_engine_is_reused(library, build, model):
    assert build() == build()
    open_engine("trtllm", EngineConfig(model)).close()
    assert len(library.builds) == 1


def test_whatever_an_engine_depends_on_changes_its_key(library, build, other_model, monkeypatch):
    variations = [
        "--dtype float16",
        "--quantization fp8",
        "--tensor-parallel 2",
        "--pipeline-parallel 2",
        "--batch-size 8",
        "--max-length 99",
        "--engine-option likelihood=true",
        '--engine-option llm_args={"enable_chunked_prefill":true}',
    ]
    built = [build(), build("--model", other_model), *(build(*flags.split()) for flags in variations)]
    for version, gpu in [("1.2.0", (9, 0)), ("1.2.1", (8, 0))]:
        trtllm.install(monkeypatch, version, gpu)
        built.append(build())
    assert len({engine["key"] for engine in built}) == len(built)


def test_a_given_engine_brings_its_own_settings(library, build, model):
    folder = build("--quantization", "fp8", "--max-length", 99)["folder"]
    with open_engine("trtllm", EngineConfig(model, options={"engine_dir": folder})) as engine:
        identity = engine.describe().identity
        assert (identity["quantization"], identity["context_length"]) == ("fp8", 99)
    assert len(library.builds) == 1


@pytest.mark.parametrize(
    ("version", "gpu", "flags", "message"),
    [
        ("1.2.1", (8, 0), "", "built for GPU sm90, and this is sm80"),
        ("1.2.0", (9, 0), "", "built by TensorRT-LLM 1.2.1, and this is 1.2.0"),
        ("1.4.0", (9, 0), "", "can neither build nor load engines"),
        ("1.2.1", (9, 0), "--model {other}", "holds other weights"),
        ("1.2.1", (9, 0), "--max-length 200", "--max-length 99, not 200"),
        ("1.2.1", (9, 0), "--quantization fp8", "--quantization unset, not fp8"),
        ("1.2.1", (9, 0), "--backend pytorch", "loads no engine"),
        ("1.2.1", (9, 0), "--engine-dir {other}", "has no readable steady-engine.json"),
    ],
)
def test_an_unsuitable_engine_is_refused(
    library, build, model, other_model, steady, monkeypatch, version, gpu, flags, message
):
    folder = build("--max-length", 99)["folder"]
    elsewhere = trtllm.install(monkeypatch, version, gpu)
    flags = [flag.format(other=other_model) for flag in flags.split()]
    assert (
        message
        in steady("engine", "check", "--model", model, "--engine-dir", folder, *flags, status=2).stderr
    )
    assert elsewhere.instances == []


@pytest.mark.parametrize(
    ("version", "flags", "message"),
    [
        ("1.2.1", "--quantization fp7", "Choose from: fp8"),
        ("1.2.1", "--dtype half", "Choose from: auto"),
        ("1.2.1", "--engine vllm", "Only TensorRT-LLM builds"),
        ("1.4.0", "--quantization fp8", "cannot quantize"),
        ("1.4.0", "--backend tensorrt", "1.4.0 can neither build"),
    ],
)
def test_what_cannot_be_built_is_refused(monkeypatch, model, steady, version, flags, message):
    trtllm.install(monkeypatch, version)
    assert message in steady("engine", "build", "--model", model, *flags.split(), status=2).stderr


def test_it_needs_a_gpu(library, model, steady, monkeypatch):
    show_gpus(monkeypatch)
    assert "needs an NVIDIA GPU" in steady("engine", "build", "--model", model, status=2).stderr


def test_a_release_without_the_builder_says_so(monkeypatch, model, steady, listed):
    trtllm.install(monkeypatch, "1.3.0")
    assert "1.3.0 has no engine builder" in steady("engine", "build", "--model", model).stderr
    assert listed() == []


def test_a_failed_build_leaves_nothing(library, model, steady, cache):
    def run_out_of_space(folder):
        raise OSError("No space left on device")

    library.during_save = run_out_of_space
    assert "No space left" in steady("engine", "build", "--model", model, status=1).stderr
    assert [path for path in cache.iterdir() if path.is_dir()] == []
    assert library.instances[-1].is_shut_down


@pytest.mark.parametrize("name", ["rank0.engine", "steady-engine.json"])
def test_a_damaged_engine_is_reported_and_built_again(library, build, steady, name):
    (Path(build()["folder"]) / name).write_text("{")
    assert "Warning" in steady("engine", "list").stderr
    build()
    assert len(library.builds) == 2
    assert "Warning" not in steady("engine", "list").stderr


def test_a_concurrent_build_waits_and_then_reuses(listed):
    with start_builder() as first:
        assert first.stdout.readline() == "building\n"
        with start_builder() as second:
            assert "Waiting for another process" in second.stderr.readline()
            assert listed() == []
            assert first.communicate("\n")[0] == second.communicate("\n")[0] == f"{listed()[0]['key']}\n"


def test_a_killed_build_is_never_used_and_is_cleared_away(listed, cache):
    with start_builder() as killed:
        assert killed.stdout.readline() == "building\n"
        killed.kill()
    assert listed() == []
    with start_builder() as again:
        assert again.communicate("\n")[0].startswith("building\n")
    assert [path.name for path in cache.iterdir() if path.is_dir()] == [listed()[0]["key"]]


@pytest.mark.parametrize(
    ("dataset", "message"),
    [
        ("allenai/c4", "is not a folder"),
        ("{folder}/train.jsonl", "is not a folder"),
        ("{folder}", "has the columns prompt"),
        ("{folder}/empty", "cannot be read"),
    ],
)
def test_calibration_data_that_the_library_refuses_starts_no_build(
    library, model, steady, tmp_path, dataset, message
):
    (tmp_path / "data/empty").mkdir(parents=True)
    (tmp_path / "data/train.jsonl").write_text('{"prompt": "Rain."}')
    flags = (
        "--quantization",
        "fp8",
        "--engine-option",
        f"calib_dataset={dataset.format(folder=tmp_path / 'data')}",
    )
    assert message in steady("engine", "build", "--model", model, *flags, status=2).stderr
    assert library.builds == []


def test_an_architecture_that_engines_lack_runs_on_pytorch(library, steady, tmp_path, caplog):
    model = tiny_model(tmp_path / "olmo", architecture="olmo2")
    with open_engine("trtllm", EngineConfig(str(model))) as engine:
        assert engine.describe().identity["backend"] == "pytorch"
    assert "builds no engines for Olmo2ForCausalLM" in caplog.text
    assert "Nothing to build" in steady("engine", "build", "--model", model).stderr
    for flags in (("--backend", "tensorrt"), ("--quantization", "fp8")):
        assert "no engines for Olmo2" in steady("engine", "build", "--model", model, *flags, status=2).stderr
    assert library.builds == []


def test_an_engine_of_the_first_release_keeps_its_key():
    assert (
        EngineSpec("weights", "sm90", "1.2.1", "auto", None, None, 1, 1, 8, 64, False).key
        == "a06a574f3087fa48"
    )
