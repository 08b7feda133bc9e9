"""Choosing and configuring an engine."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from steady_eval.cli.options.engine import engine_options
from steady_eval.engines.base import EngineConfig
from support.runs import write_questions

TESTS = Path(__file__).parents[1]


def parsed(*flags):
    command = click.command()(engine_options(lambda engine, engine_config: (engine, engine_config)))
    return CliRunner().invoke(command, ["--model", "m", *flags], standalone_mode=False)


def test_no_flags_give_the_default_config():
    assert parsed().return_value == ("auto", EngineConfig("m"))


def test_flags_and_options_reach_the_config():
    flags = ["--batch-size", "4", "--chat-template-kwargs", '{"think": false}', "--timeout", "5"]
    flags += ["--engine-option", "enforce-eager=true", "--engine-option", "calib_dataset=a=b"]
    options = {"timeout": 5, "enforce_eager": True, "calib_dataset": "a=b"}
    expected = EngineConfig("m", batch_size=4, chat_template_kwargs={"think": False}, options=options)
    assert parsed(*flags).return_value == ("auto", expected)


@pytest.mark.parametrize(
    "flags",
    [
        ("--chat-template-kwargs", "[1]"),
        ("--engine-option", "eager"),
        ("--batch-size", "0"),
        ("--model", " "),
    ],
)
def test_a_bad_flag_is_a_usage_error(flags):
    assert flags[0] in parsed(*flags).exception.format_message()


@pytest.mark.parametrize(
    ("name", "library"),
    [("trtllm", "tensorrt_llm"), ("vllm", "vllm"), ("transformers", "torch"), ("openai", "openai")],
)
def test_a_missing_library_gives_the_install_command(steady, monkeypatch, name, library):
    monkeypatch.setitem(sys.modules, library, None)
    result = steady("engine", "check", "--engine", name, "--model", "m", status=2)
    assert f"pip install '.[{name}]'" in result.stderr


def test_listing_engines_loads_no_heavy_library():
    code = (
        "import sys; from steady_eval.cli.main import main; main(['engine', 'list'], standalone_mode=False);"
        "print(sorted({'torch', 'transformers', 'openai'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1] == "[]"


def test_an_mpi_worker_can_import_the_entry_point_without_running_it(capsys):
    assert "main" in runpy.run_module("steady_eval.cli.__main__", run_name="__worker__")
    assert capsys.readouterr() == ("", "")


def test_a_file_among_the_adapters_is_an_engine(tmp_path):
    (tmp_path / "echo.py").write_text(
        "from support.instant_engine import InstantEngine\n"
        "class Echo(InstantEngine):\n"
        "    name = 'echo'\n"
        "    def __init__(self, config): super().__init__(model=config.model)\n"
    )
    code = (
        "import sys; from steady_eval.engines import adapters; adapters.__path__.append(sys.argv[1]);"
        "from steady_eval.cli.main import main; main(sys.argv[2:])"
    )
    flags = ["--dataset", write_questions(tmp_path / "quiz.jsonl", 1), "--out", tmp_path / "run"]
    flags += ["--engine", "echo", "--model", "m", "--arms", "order", "--format", "json"]
    command = [sys.executable, "-c", code, tmp_path, "generate", *flags]
    assert [json.loads(subprocess.check_output(command, cwd=TESTS))["written"] for _ in range(2)] == [4, 0]


def test_what_each_engine_can_do_is_known_without_its_libraries():
    code = (
        "import sys; from steady_eval.engines.registry import ENGINES, capabilities_of;"
        "list(map(capabilities_of, ENGINES[1:]));"
        "print(sorted({'torch', 'transformers', 'openai', 'vllm', 'tensorrt_llm'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
