import json
import zipfile

import pytest
import zstandard

from steady_eval.common import limits
from steady_eval.common.errors import InputError
from steady_eval.score import check
from support.logs import accuracies, read_logs, write_json


def header(task="evals/quiz", scorer="choice", status="success", **spec):
    described = {"created": "2025-01-01", "task": task, "dataset": {}, "model": "api/model"}
    return {"version": 2, "status": status, "eval": {**described, "scorers": [{"name": scorer}], **spec}}


def output(content, stop_reason="stop"):
    return {"choices": [{"message": {"role": "assistant", "content": content}, "stop_reason": stop_reason}]}


def sample(**fields):
    return {
        "id": 1,
        "epoch": 1,
        "input": "Which?",
        "choices": ["x", "y"],
        "target": "B",
        "output": output("ANSWER: B"),
        "scores": {"choice": {"value": "C", "answer": "B"}},
        **fields,
    }


def read_json_log(folder, samples, **spec):
    return read_logs(write_json(folder / "log.json", {**header(**spec), "samples": samples}))


def write_eval(path, members, *, zstd=False):
    """With `zstd`, each member is two Zstandard frames, under the zip method that Inspect uses."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_STORED if zstd else zipfile.ZIP_DEFLATED) as archive:
        for name, document in members.items():
            text = json.dumps(document).encode()
            archive.writestr(
                name, zstandard.compress(text[:9]) + zstandard.compress(text[9:]) if zstd else text
            )
            if zstd:
                member = archive.getinfo(name)
                member.compress_type, member.file_size, member.CRC = 93, len(text), zipfile.crc32(text)
    return path


@pytest.mark.parametrize("zstd", [False, True])
def test_epochs_are_seeds(tmp_path, zstd):
    members = {f"samples/1_epoch_{epoch}.json": sample(epoch=epoch) for epoch in (1, 2)}
    path = write_eval(
        tmp_path / "log.eval", {**members, "header.json": header(config={"epochs": 2})}, zstd=zstd
    )
    assert [(r.run, r.dataset, r.item, r.arm, r.seed, r.logged_correct) for r in read_logs(path).rows] == [
        ("api/model", "quiz", "1", "seed", seed, True) for seed in (1, 2)
    ]


def test_an_unfinished_log_is_read_with_warnings(tmp_path):
    start = {"eval": header()["eval"]}
    samples = {
        "samples/1_epoch_1.json": sample(),
        "samples/2_epoch_1.json": sample(id=2, error={"message": "429"}),
    }
    read = read_logs(write_eval(tmp_path / "log.eval", {"_journal/start.json": start, **samples}))
    assert [row.item for row in read.rows] == ["1"]
    assert "left out 1 sample that ended in an error" in read.warnings
    assert "status is started" in read.warnings


def test_text_is_taken_from_parts_and_attachments_without_reasoning(tmp_path):
    parts = [{"type": "reasoning", "reasoning": "ANSWER: A"}, {"type": "text", "text": "attachment://ab12"}]
    logged = sample(output=output(parts, "max_tokens"), attachments={"ab12": "It is B"})
    (row,) = read_json_log(tmp_path, [logged]).rows
    assert (row.response, row.finish_reason) == ("It is B", "length")


def shuffled_sample(spoken):
    explanation = (
        "Choices were shuffled, and this was sent:\n\nA) x\ny\nB) z\nC) x\nShuffled answer:\nANSWER: A"
    )
    return sample(
        choices=["x", "x\ny", "z"],
        messages=[
            {"role": "user", "content": "Which?\nA) x\nB) x\ny\nC) z"},
            {"role": "assistant", "content": ""},
        ],
        scores={"choice": {"value": "C", "answer": "B", "explanation": explanation}},
        events=[{"event": "model", "output": output(spoken)}] if spoken else [],
    )


def test_shuffled_choices_are_read_as_the_model_saw_them(tmp_path):
    (row,) = read_json_log(tmp_path, [shuffled_sample("Surely A.")]).rows
    assert (row.options, row.option_order) == (["x\ny", "z", "x"], [1, 2, 0])
    assert (row.response, row.gold, row.logged_answer) == ("Surely A.", "A", "A")
    assert row.prompt == "Which?\nA) x\ny\nB) z\nC) x"


@pytest.mark.parametrize(
    ("logged", "task", "scorer", "kind"),
    [
        (sample(choices=None, target="18"), "gsm8k", "match", "math"),
        (sample(choices=None, target="\\pi"), "evals/math", "expression_equivalence", "math"),
        (sample(choices=None, target=[" Yes", "Yeah"]), "survey", "match", "qa"),
        (sample(choices=None, target="Mentions the risks"), "essay", "model_graded_qa", None),
        (sample(choices=None, target=""), "agent", "includes", None),
        (sample(target=["A", "B"]), "several", "choice", None),
        (sample(target="AB"), "several", "choice", None),
        (shuffled_sample(None), "no_transcript", "choice", None),
        (shuffled_sample("ANSWER: B"), "rewritten_transcript", "choice", None),
    ],
)
def test_kinds(tmp_path, logged, task, scorer, kind):
    read = read_json_log(tmp_path, [logged], task=task, scorer=scorer)
    assert [row.kind for row in read.rows] == ([kind] if kind else [])
    assert (f"Skipped {task} " in read.warnings) == (kind is None)


def test_a_local_models_path_is_not_kept(tmp_path):
    read = read_json_log(tmp_path, [sample()], model="hf//home/me/tuned", model_args={"api_key": "hush"})
    assert read.notes.provenance == {"tuned": {"engine": {"model": "tuned"}, "settings": {}}}


@pytest.mark.parametrize("zstd", [False, True])
def test_damaged_and_oversized_zip_files(tmp_path, monkeypatch, zstd):
    path = write_eval(tmp_path / "log.eval", {"header.json": header(), "samples/1.json": sample()}, zstd=zstd)
    whole = path.read_bytes()
    for damaged in (whole[: len(whole) // 2], whole[:70] + b"\xff" * 8 + whole[78:], b""):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match=r"log\.eval: cannot be read as a zip file"):
            read_logs(path)
    path.write_bytes(whole)
    monkeypatch.setattr(limits, "MAX_DOCUMENT_BYTES", 50)
    with pytest.raises(InputError, match="unpacks to more than 50 bytes"):
        read_logs(path)
    monkeypatch.setattr(limits, "MAX_DECOMPRESSED_BYTES", 200)
    with pytest.raises(InputError, match="decompresses to more than 200 bytes"):
        read_logs(path)


def test_a_cancelled_log_counts_as_unfinished(tmp_path):
    path = write_json(tmp_path / "log.json", {**header(status="cancelled"), "samples": [sample()]})
    verdict = check(path, min_accuracy=0, parser="strict")
    assert [each.figure for each in verdict.criteria if not each.passed] == ["unfinished"]


@pytest.mark.parametrize("epoch", [None, "x", float("inf")])
def test_an_epoch_that_is_no_whole_number_is_a_bad_row(tmp_path, epoch):
    with pytest.raises(InputError, match="record 1: the record is malformed"):
        read_json_log(tmp_path, [sample(epoch=epoch)])


def test_a_judged_task_counts_by_its_verdicts(tmp_path):
    samples = [
        sample(id=n, choices=None, target="", scores={"judge": {"value": grade}})
        for n, grade in enumerate("CCCI")
    ]
    assert "--parser logged" in read_json_log(tmp_path, samples, scorer="judge").warnings
    assert accuracies(tmp_path, "logged") == {("quiz", "default"): 0.75}
