"""`steady generate` as a user runs it."""

import json
import re
from collections import Counter

import pytest

from steady_eval.generate.settings import Settings
from support.runs import expected_keys, manifest_of, records_in, rows_of
from support.tiny_model import tiny_model


@pytest.fixture
def generate(steady, questions, out):
    def call(*flags, model="stub", status=0):
        return steady(
            "generate", "--model", model, "--dataset", questions, "--out", out, *flags, status=status
        )

    return call


def test_the_model_is_loaded_once_and_only_when_needed(generate, opened, out):
    first = generate("--format", "json")
    assert json.loads(first.stdout)["written"] == 230
    assert "218/218 requests" in first.stderr
    generate()
    assert 'model was "stub", now "other"' in generate(model="other", status=2).stderr
    assert "max_tokens was 1024, now 5" in generate("--max-tokens", 5, status=2).stderr
    assert "quantization was null" in generate("--quantization", "fp8", status=2).stderr
    thinking = generate("--chat-template-kwargs", '{"enable_thinking": true}', status=2)
    assert "chat_template_kwargs was {}" in thinking.stderr
    assert [engine.closed for engine in opened] == [True]


def test_every_flag_defaults_to_what_python_callers_get(generate, opened, monkeypatch):
    plans = []
    monkeypatch.setattr("steady_eval.generate.run.preview.preview", lambda plan, *_: plans.append(plan) or [])
    generate("--dry-run")
    assert [plan.settings for plan in plans] == [Settings()]


def test_failed_requests_give_status_1_until_they_are_retried(generate, opened, out):
    assert "lacks 19 rows" in generate("--engine-option", "fails=thing 4?", status=1).stderr
    generate()
    assert set(rows_of(out)) == expected_keys(out)


def test_a_resumed_run_keeps_the_date_on_which_it_began(generate, opened, out):
    generate("--limit", 1, "--template-date", "2020-02-02")
    generate("--limit", 2)
    assert [engine.config.template_date for engine in opened] == ["2020-02-02"] * 2
    assert manifest_of(out)["settings"]["template_date"] == "2020-02-02"


@pytest.mark.parametrize(("text", "seeds"), [("3", [1, 2, 3]), ("3,", [3]), ("9, 0-2,2", [0, 1, 2, 9])])
def test_seeds_are_a_count_or_a_list(generate, opened, out, text, seeds):
    generate("--arms", "Seed", "--limit", 1, "--seeds", text)
    assert sorted(key[4] for key in rows_of(out)) == seeds


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--arms", "prompt,sead"], "no arm named sead"),
        (["--arms", ""], "--arms is empty"),
        (["--seeds", "0"], "--seeds"),
        (["--seeds", "1,9999999999"], "--seeds"),
        (["--temperature", "0"], "must be above 0"),
        (["--temperature", "nan"], "must be above 0"),
        (["--system", "caf\udce9"], "not valid UTF-8"),
        (["--shard", "2/2"], "I from 0"),
        (["--map", "question"], "FIELD=COLUMN"),
        (["--replicas", "2", "--device", "cuda:1"], "CUDA_VISIBLE_DEVICES"),
        (["--prompts", "absent.json"], "absent.json"),
        (["--config", "absent.toml"], "absent.toml"),
        (["--template-date", "soon"], "soon"),
    ],
)
def test_mistakes_are_refused_before_anything_is_written(generate, opened, out, flags, message):
    assert message in generate(*flags, status=2).stderr
    assert not out.exists()


CONFIG = """
model = "stub"
dataset = [{questions}]
Arms = ["prompt", "seed"]
max_tokens = 7
seeds = [3]
limit = 5
logprobs = true
system = "Réponds."
template-date = 2021-03-04
engine-option = {{ window = 2 }}

[chat-template-kwargs]
enable_thinking = false
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_config_file_gives_defaults_and_flags_override_it(steady, opened, questions, out, encoding):
    path = questions.with_name("my run.toml")
    path.write_text(CONFIG.format(questions=json.dumps(str(questions))), encoding=encoding, newline="\r\n")
    steady("generate", "--limit", 1, "--config", path, "--out", out)
    (engine,) = opened
    assert sorted(key[2:] for key in rows_of(out))[9:] == [("prompt", "9", 0), ("seed", "default", 3)]
    last = engine.asked[-1]
    assert (last.max_tokens, last.logprobs, last.prompt.messages[0].content) == (7, True, "Réponds.")
    assert (engine.window, engine.config.template_date) == (2, "2021-03-04")
    assert engine.config.chat_template_kwargs == {"enable_thinking": False}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_token = 5", "no setting max_token. Did you mean max-tokens?"),
        ("[limits]\nlimit = 5", "no setting limits"),
        ("limit = 1.5", "limit: '1.5' is not a valid integer"),
        ("limit = true", "limit: true and false do not apply"),
        ("shard = ['a']", "shard: expected one value"),
        ('system = "Answer in \\boxed{}."', "system: the \\b of \\boxed was read as a control character"),
        ("max_tokens = 5\nmax-tokens = 6", "set twice"),
        ("limit = 5\nsystem = hello", "line 2"),
    ],
)
def test_a_bad_config_file_is_refused(generate, opened, tmp_path, text, message):
    (tmp_path / "run.toml").write_text(text)
    stderr = generate("--config", tmp_path / "run.toml", status=2).stderr
    assert "run.toml" in stderr
    assert message in stderr


def test_the_demo_prints_its_scores_on_one_screen_and_can_be_repeated(steady, opened, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("steady_eval.score.report.page.render", lambda *_: "")  # the report's tests draw it
    first, second = steady("demo"), steady("demo")
    for result in json.loads(steady("score", "steady-demo", "--format", "json").stdout)["results"]:
        figures = [f"{100 * result[name]:.1f}" for name in ("accuracy", "accuracy_min", "accuracy_max", "cr")]
        (row,) = [line.split() for line in first.stdout.splitlines() if line.startswith(result["arm"] + "  ")]
        assert (int(row[1]), row[-4:]) == (len(result["variants"]), figures)
    assert len(first.stdout.splitlines()) <= 24
    printed, run = " ".join(first.stdout.split()), tmp_path / "steady-demo"
    question, given = re.search(r'Asked "(.*)" in 10 wordings, the model said (.*?)\.', printed).groups()
    (item,) = [each for each in records_in(run / "items.jsonl") if each["question"] == question]
    rows = [row for key, row in rows_of(run).items() if key[1:3] == (item["item"], "prompt")]
    said = Counter(item["options"]["AB".index(row["response"][-1])] for row in rows)
    assert sorted(given.split(", ")) == sorted(f"{choice} in {count}" for choice, count in said.items())
    assert second.stdout == first.stdout
    assert len(opened) == 1
    assert len(rows_of(tmp_path / "steady-demo")) == len(expected_keys(tmp_path / "steady-demo")) == 10 * 19


def test_the_demo_finishes_that_of_the_first_release(steady, opened, questions, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("steady_eval.score.report.page.render", lambda *_: "")
    flags = ["--model", "HuggingFaceTB/SmolLM2-135M-Instruct", "--dataset", f"demo={questions}", "--limit", 8]
    steady("generate", *flags, "--max-tokens", 32, "--out", "whole")
    steady("generate", *flags, "--max-tokens", 32, "--out", "steady-demo", "--shard", "0/2")
    assert "an earlier release's demo" in steady("demo").stderr
    assert rows_of(tmp_path / "steady-demo") == rows_of(tmp_path / "whole")
    assert (tmp_path / "steady-demo/report.html").exists()


def test_a_real_model_from_dry_run_to_refusal(generate, out, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    model = tiny_model(tmp_path / "tiny")
    flags = ["--engine", "transformers", "--limit", 2, "--max-tokens", 3]
    with monkeypatch.context() as patch:
        patch.delattr("steady_eval.generate.run.model.open_engine")
        assert re.search(r"prompt arm ---\n<s>", generate(*flags, "--dry-run", model=model).stdout)
        foreseen = json.loads(generate(*flags, "--dry-run", "--format", "json", model=model).stdout)
    assert not out.exists()

    generate(*flags, model=model)
    rows = rows_of(out)
    requests = {row["request_id"]: row["prompt_tokens"] for row in rows.values()}
    assert set(rows) == expected_keys(out)
    assert (foreseen["rows"], foreseen["requests"]) == (len(rows), len(requests))
    assert foreseen["prompt_tokens"] == sum(requests.values())
    assert all(prompt["text"].count("<s>") == 1 for prompt in records_in(out / "prompts"))
    assert str(tmp_path) not in (out / "manifest.json").read_text()

    monkeypatch.delattr("steady_eval.generate.run.model.open_engine")
    generate(*flags, model=model)
    assert json.loads(generate(*flags, "--dry-run", "--format", "json", model=model).stdout)["requests"] == 0
    assert "dtype was" in generate(*flags, "--dtype", "float16", model=model, status=2).stderr
    assert "context_length was" in generate(*flags, "--max-length", 99, model=model, status=2).stderr
    retrained = tiny_model(tmp_path / "again" / "tiny", seed=1)
    assert "weights was" in generate(*flags, model=retrained, status=2).stderr


def test_questions_in_another_encoding_reach_the_prompt(steady, opened, tmp_path):
    path = tmp_path / "quiz.csv"
    path.write_bytes("question,A,B,answer\nKtóre leży nad Wisłą?,Łódź,Toruń,B\n".encode("cp1250"))
    command = ("generate", "--model", "m", "--engine", "openai", "--dataset", path, "--dry-run")
    assert "--encoding" in steady(*command).stderr
    named = steady(*command, "--encoding", "cp1250")
    assert "Łódź" in named.stdout
    assert "--encoding" not in named.stderr
