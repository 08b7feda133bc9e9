import pytest

from steady_eval.generate import generate
from support.instant_engine import InstantEngine
from support.runs import write_questions


@pytest.fixture
def questions(tmp_path):
    """Twelve questions: ten with four options, and two with five."""
    return write_questions(tmp_path / "quiz.jsonl", 12, options=lambda number: 5 if number % 6 == 5 else 4)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def run(questions, out):
    """Generate those questions with an instant engine."""

    def call(engine=None, *, datasets=questions, out=out, **options):
        return generate(engine or InstantEngine(), datasets, out, progress=False, **options)

    return call


@pytest.fixture
def opened(monkeypatch):
    """Make `--engine openai` open an instant engine. Holds each engine opened, with its config."""
    engines = []

    def open_engine(name, config):
        settings = dict(config.options)
        if word := settings.pop("fails", None):
            settings["fails"] = lambda prompt: word in prompt
        engines.append(InstantEngine(engine=name, model=config.model, **settings))
        engines[-1].config = config
        return engines[-1]

    monkeypatch.setattr("steady_eval.generate.run.model.open_engine", open_engine)
    monkeypatch.setattr("steady_eval.generate.run.model.resolve_engine", lambda name, config: "openai")
    monkeypatch.setattr("steady_eval.generate.run.model.rehearse", lambda name, config: None)
    return engines
