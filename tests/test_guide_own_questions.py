"""The guide to one's own questions, whose commands need real models. Their responses are played back.

`support/recorded_responses.json` holds what each model replied when the guide's commands were run, by a
digest of the message. If a prompt changes, run them again, then run this file with their two folders as
arguments. The guide's blocks are fenced as `sh-session`, so that test_guides.py passes them by.
"""

import hashlib
import json
import os
import re
import shlex
import sys
from pathlib import Path

from click.testing import CliRunner

from steady_eval.cli.main import main
from steady_eval.engines.base import Completion
from support.guides import ROOT, with_real_output
from support.instant_engine import InstantEngine
from support.runs import manifest_of, prompts_of, rows_of

GUIDE = ROOT / "docs" / "own-questions.md"
RECORDED = ROOT / "tests" / "support" / "recorded_responses.json"
MESSAGE = re.compile(r"<\|im_start\|>user\n(.*)<\|im_end\|>", re.DOTALL)


def key(message):
    return hashlib.sha256(message.encode()).hexdigest()[:8]


class Recorded(InstantEngine):
    def complete(self, request):
        responses = json.loads(RECORDED.read_text())[self.info.identity["model"]]
        (message,) = request.prompt.messages
        return Completion(request.id, *responses[key(message.content)])


def run(command):
    program, *arguments = shlex.split(command.replace("\\\n", " "))
    assert program == "steady"
    result = CliRunner().invoke(main, arguments, catch_exceptions=False, env={"COLUMNS": "80"})
    return result.exit_code, "".join(f"{line.rstrip()}\n" for line in result.output.splitlines())


def test_the_guide_shows_what_its_commands_print(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("steady_eval.generate.run.model.resolve_engine", lambda name, config: "openai")
    monkeypatch.setattr(
        "steady_eval.generate.run.model.open_engine", lambda name, config: Recorded(model=config.model)
    )
    text = GUIDE.read_text(encoding="utf-8").replace("```sh-session", "```console")
    real = with_real_output(text, tmp_path, run).replace("```console", "```sh-session")
    if os.environ.get("STEADY_WRITE_DOCS"):
        GUIDE.write_text(real, encoding="utf-8")
    assert GUIDE.read_text(encoding="utf-8") == real
    assert "I forgot my password" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert len(rows_of(tmp_path / "runs" / "large")) == len(rows_of(tmp_path / "runs" / "small")) == 249


def recorded(folder):
    messages = {place: MESSAGE.search(text)[1] for place, text in prompts_of(folder).items()}
    return {
        key(messages[place]): [row["response"], row["finish_reason"]]
        for place, row in rows_of(folder).items()
    }


if __name__ == "__main__":
    runs = {manifest_of(Path(each))["settings"]["model"]: recorded(Path(each)) for each in sys.argv[1:]}
    RECORDED.write_text(json.dumps(runs, sort_keys=True) + "\n")
