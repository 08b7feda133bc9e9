"""Gates that generate, on engines that answer at once."""

import json
from dataclasses import replace

import pytest

from steady_eval.common.errors import InputError, SteadyError
from steady_eval.engines.base import EngineConfig
from steady_eval.gate import gate, replay
from steady_eval.generate import generate
from steady_eval.generate.run import model
from support.chat_server import chat_server
from support.instant_engine import InstantEngine
from support.runs import expected_keys, manifest_of, rows_of, write_questions, write_records

QUIET = {"parser": "strict", "progress": False}
SETTINGS = {"arms": "order,seed", "seeds": [3, 7], "temperature": 0.9, "top_k": 5, "system": "Be brief."}


class Damaged(InstantEngine):
    def complete(self, request):
        return replace(super().complete(request), text=f"Hmm {request.seed}.")


class Killed(InstantEngine):
    def complete(self, request):
        if len(self.asked) > 600:
            raise KeyboardInterrupt
        return super().complete(request)


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gate")
    # One item has a slot that the first looks never meet, and the source goes on past the baseline.
    questions = write_questions(folder / "q.jsonl", 500, options=lambda number: 4 + (number == 0))
    generate(InstantEngine(), questions, folder / "old", limit=480, progress=False, **SETTINGS)
    return folder / "old"


def requests_of(run):
    return {key: row["request_id"] for key, row in rows_of(run).items()}


def test_a_gate_stops_early_and_generate_completes_its_run(baseline, tmp_path, steady):
    out = tmp_path / "new"
    result = gate(baseline, InstantEngine(dtype="fp8"), out, tolerance=0.03, **QUIET)
    [verdict] = result.verdicts
    assert [(look.items, look.verdict) for look in verdict.looks] == [(70, "undecided"), (140, "pass")]
    assert (verdict.rows_used, verdict.rows_total) == (len(rows_of(out)), len(rows_of(baseline)))
    assert rows_of(out).keys() == expected_keys(out)
    assert (result.warnings, [each.setting for each in verdict.settings]) == ([], ["engine.dtype"])
    assert verdict.changes.changed.value == 0 < verdict.changes.seed_changed.value

    steady("check", out, "--baseline", baseline, "--tolerance", 0.03, "--parser", "strict")
    assert replay(baseline, out, tolerance=0.03, parser="strict").verdicts[0].looks == verdict.looks
    stricter = replay(baseline, out, tolerance=0.005, parser="strict").verdicts[0]
    assert (stricter.verdict, stricter.rows_used) == ("undecided", verdict.rows_used)

    engine, questions = InstantEngine(dtype="fp8"), baseline.parent / "q.jsonl"
    assert (
        generate(engine, questions, out, limit=480, progress=False, **SETTINGS).present == verdict.rows_used
    )
    assert requests_of(out) == requests_of(baseline)


def test_a_damaged_build_fails_at_the_first_look(baseline, tmp_path):
    [verdict] = gate(baseline, Damaged(), tmp_path / "new", tolerance=0.01, arms=["order"], **QUIET).verdicts
    assert (verdict.verdict, verdict.items) == ("fail", 70)
    assert {key[2] for key in rows_of(tmp_path / "new")} == {"order"}


def test_a_gate_carries_on_after_a_kill_or_failed_requests(baseline, tmp_path):
    out, killed, options = tmp_path / "new", tmp_path / "killed/new", {"tolerance": 0.03, **QUIET}
    with pytest.raises(SteadyError, match=r"no verdict.*out of luck"):
        gate(baseline, InstantEngine(fails=lambda prompt: "1?" in prompt), out, **options)
    with pytest.raises(KeyboardInterrupt):
        gate(baseline, Killed(), killed, **options)
    assert rows_of(killed).keys() < expected_keys(killed)
    one, other = (gate(baseline, InstantEngine(), run, **options) for run in (out, killed))
    assert one.passed
    assert (one.verdicts[0].looks, one.warnings) == (other.verdicts[0].looks, other.warnings)
    with pytest.raises(InputError, match="other settings"):
        gate(baseline, Damaged(dtype="int2"), out, **options)


def test_the_command_loads_the_model_once(tmp_path, steady, monkeypatch):
    opened, open_engine = [], model.open_engine
    monkeypatch.setattr(model, "open_engine", lambda *given: opened.append(given) or open_engine(*given))
    questions, old = write_questions(tmp_path / "q.jsonl", 200, options=lambda _: 2), tmp_path / "old"
    with chat_server() as server:
        flags = "--base-url", server.url
        kwargs = "--chat-template-kwargs", '{"enable_thinking": false}'
        steady(
            "generate",
            "--model",
            "a",
            "--dataset",
            questions,
            "--arms",
            "order",
            "--out",
            old,
            *flags,
            *kwargs,
        )
        opened.clear()
        command = (
            "gate",
            "--baseline",
            old,
            "--model",
            "b",
            "--out",
            tmp_path / "new",
            "--tolerance",
            0.03,
            *flags,
        )
        assert (
            "cannot be asked what" in steady(*command, "--chat-template-kwargs", '{"x": 1}', status=2).stderr
        )
        result = steady(*command, "--format", "json")
        assert server.requests[-1].body["chat_template_kwargs"] == {"enable_thinking": False}
    [verdict] = json.loads(result.stdout)["verdicts"]
    assert (verdict["verdict"], verdict["rows_used"], verdict["rows_total"]) == ("pass", 280, 400)
    assert "Look 1 of at most 3, 140 rows: accuracy 0.0 points (-4.4 to +5.0)" in result.stderr
    assert steady(*command, "--budget", 140, status=3).stdout.startswith("UNDECIDED: for new against old")
    assert len(opened) == 1


@pytest.mark.parametrize("packed", [False, True])
def test_every_arm_is_asked_as_the_baseline_was(tmp_path, steady, packed):
    records = [
        {
            "id": n,
            "question": f"Which planet comes {n}?",
            "options": ["Mars", "Venus", "Earth"],
            "answer": "B",
        }
        | {"paraphrases": [f"Name planet {n}."][: n % 2]}
        for n in range(4)
    ]
    questions, old = write_records(tmp_path / "q.jsonl", records), tmp_path / "old"
    (prompts := tmp_path / "prompts.json").write_text(
        json.dumps(["A: {question} {options}", "{question} {options}"])
    )
    shared = {"system": "One.", "shuffle_options": True, "progress": False}
    for settings in (
        {"arms": "prompt,order,wording,system", "prompts": prompts, "decoding": "sampled", "min_p": 0.1}
        | {"system": ["One.", "", "Two."]},
        {
            "arms": "seed,protocol,clean,typos,dropout",
            "max_tokens": 9,
            "dropout_rate": 0.3,
            "dropout_passes": 3,
        },
        {"arms": "format", "likelihood": True},
    ):
        generate(InstantEngine(), questions, old, **shared | settings)
    if packed:
        steady("pack", old, "--out", tmp_path / "packed")
    assert gate(
        tmp_path / "packed" if packed else old, InstantEngine(), tmp_path / "new", tolerance=0.1, **QUIET
    )
    assert requests_of(tmp_path / "new") == requests_of(old)
    assert manifest_of(tmp_path / "new")["datasets"] == manifest_of(old)["datasets"]


def test_translations_are_asked_as_the_baseline_was(tmp_path):
    (sheet := tmp_path / "q.csv").write_text(
        "id,language,question,right,wrong_1\n"
        + "".join(f"{n},en,Snow {n}?,white,red\n{n},de,Schnee {n}?,hell,rot\n" for n in range(5))
    )
    (german := tmp_path / "de.json").write_text(json.dumps(["Frage: {question}\n{options}\nAntwort:"]))
    old, new = tmp_path / "old", tmp_path / "new"
    generate(InstantEngine(), sheet, old, arms="language", prompts=f"q_de={german}", progress=False)
    [verdict] = gate(old, InstantEngine(), new, tolerance=0.9, **QUIET).verdicts
    assert (verdict.verdict, verdict.rows_used, verdict.changes.changed.value) == ("pass", 10, 0)
    assert requests_of(new) == requests_of(old)


def test_a_setting_that_cannot_be_repeated_is_refused_before_anything_is_asked(tmp_path):
    old, engine = tmp_path / "old", InstantEngine()
    generate(InstantEngine(), write_questions(tmp_path / "q.jsonl", 3), old, arms="order", progress=False)
    with pytest.raises(InputError, match="use_chat_template was true, now false"):
        gate(old, InstantEngine(chat_template=None), tmp_path / "new", tolerance=0.1, **QUIET)
    for path in [old / "manifest.json", *old.glob("writers/*.json")]:
        path.write_text(path.read_text().replace('"top_p"', '"novelty": 3, "top_p"'))
    with pytest.raises(InputError, match="novelty was 3, now null"):
        gate(old, engine, tmp_path / "new", tolerance=0.1, **QUIET)
    assert not engine.asked


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--tolerance 0.01", "Give --model and --out"),
        ("--tolerance 0.01 --replay {old} --model m", "Give --model and --out"),
        ("--tolerance 0.01 --model m --out {old}", "is the baseline"),
        ("--tolerance 0.01 --model m --out s3://bucket/new", "a local folder"),
        ("--tolerance 0.01 --model m --out {old}2 --baseline {old}3", "no such file"),
        ("--tolerance 0 --replay {old}", "above 0"),
        ("--tolerance 5 --replay {old}", "For 5%, write 0.05"),
        ("--tolerance 0.01 --replay {old} --arm prompt", "nothing to check for --arm prompt"),
        ("--tolerance 0.01 --model m --out {old}2 --baseline {old}/items.jsonl", "use --replay"),
    ],
)
def test_bad_input(baseline, steady, flags, message):
    words = [word.format(old=baseline) for word in flags.split()]
    assert message in steady("gate", "--baseline", baseline, *words, status=2).stderr


def test_a_build_may_have_the_extra_body_of_its_baseline(tmp_path):
    pytest.importorskip("openai")
    questions, old, new = write_questions(tmp_path / "q.jsonl", 2), tmp_path / "old", tmp_path / "new"
    with chat_server() as server:
        config = EngineConfig("m", base_url=server.url, options={"extra_body": {"repetition_penalty": 1.1}})
        generate(config, questions, old, arms="order,seed", progress=False)
        gate(old, config, new, tolerance=0.01, **QUIET)
    assert rows_of(new) == rows_of(old)
    assert manifest_of(new)["conditions"] == manifest_of(old)["conditions"]
