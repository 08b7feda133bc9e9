"""Each benchmark in the hub's layout, through `datasets` and as a snapshot, and in its native layout."""

import json
import sys
from dataclasses import replace

import pytest

from steady_eval.common.errors import InputError
from steady_eval.generate.datasets import BENCHMARKS, load_dataset, load_parts
from steady_eval.generate.datasets.benchmarks.maths import boxes
from support.table_files import jsonl_text, write, write_parquet

CHOICES = ["w", "x", "y", "z"]
MATH = {"problem": "Q?", "solution": r"Not \boxed{1} but $\boxed{\frac{1}{2}}$."}
GPQA = {"Question": "Q?", "Correct Answer": "w\n", **{f"Incorrect Answer {n}": CHOICES[n] for n in (1, 2, 3)}}
# A record in the hub's layout, and the id, question, gold and options or aliases of its item.
HUB = {
    "mmlu_pro": (
        {"question_id": 9, "question": "Q?", "options": [*CHOICES, "N/A"], "answer": "B", "answer_index": 1},
        ("9", "Q?", "B", CHOICES),
    ),
    "agieval": (
        {"query": "P.Q: Q? Answer Choices: (A)w", "choices": ["(A)w", "B x", "C? y", "(D)z"], "gold": [1]},
        ("aqua_rat/0", "P.Q: Q?", "B", CHOICES),
    ),
    "math": (MATH, ("algebra/0", "Q?", r"\frac{1}{2}", [])),
    "math500": ({**MATH, "subject": "Algebra"}, ("0", "Q?", r"\frac{1}{2}", [])),
    "mmlu": (
        {"question": "Q?", "subject": "law", "choices": CHOICES, "answer": 1},
        ("law/0", "Q?", "B", CHOICES),
    ),
    "arc_easy": (
        {"id": "e", "question": "Q?", "choices": {"text": CHOICES, "label": list("1234")}, "answerKey": "2"},
        ("e", "Q?", "B", CHOICES),
    ),
    "arc_challenge": (
        {"id": "c", "question": "Q?", "choices": {"text": CHOICES, "label": list("ABCD")}, "answerKey": "B"},
        ("c", "Q?", "B", CHOICES),
    ),
    "medqa": (
        {"sent1": "Q?", **{f"ending{n}": text for n, text in enumerate(CHOICES)}, "label": 1},
        ("0", "Q?", "B", CHOICES),
    ),
    "gsm8k": ({"question": "Q?", "answer": "So.\n#### 1,200"}, ("0", "Q?", "1200", [])),
    "triviaqa": (
        {"question_id": "t", "question": "Q?", "answer": {"value": "x", "aliases": ["y", "x"]}},
        ("t", "Q?", "x", ["y"]),
    ),
    "nq_open": ({"question": "Q?", "answer": ["x", "y"]}, ("0", "Q?", "x", ["y"])),
    "squad2": (
        {"id": "s", "title": "T", "context": "P.", "question": "Q?", "answers": {"text": []}},
        ("s", "P.\n\nQ?", "", []),
    ),
    **dict.fromkeys(("gpqa_main", "gpqa_diamond"), (GPQA, ("0", "Q?", "D", list("yxzw")))),
    "truthfulqa_mc1": (
        {"question": "Q?", "mc1_targets": {"choices": CHOICES, "labels": [1, 0, 0, 0]}},
        ("0", "Q?", "D", list("yxzw")),
    ),
    "aime2024": ({"ID": "2024-I-1", "Problem": "Q?", "Answer": 33}, ("0", "Q?", "33", [])),
    "aime2025": ({"problem": "Q?", "answer": "070"}, ("0", "Q?", "70", [])),
    "bbh": (
        {"input": "Q?\nOptions:\n(A) w\n(B) x\n(C) y\n(D) z", "target": "(B)"},
        ("boolean_expressions/0", "Q?", "B", CHOICES),
    ),
    "hellaswag": (
        {"activity_label": "Tea", "ctx_a": "[header] Brew [title] Q?", "ctx_b": "the pot", "label": "1"}
        | {"endings": ["w", "[step] x", "y", "z"]},
        ("0", "Tea: Brew. Q? The pot\n\nHow does this text go on?", "B", CHOICES),
    ),
    "winogrande": (
        {"sentence": "Q? _", "option1": "w", "option2": "x", "answer": "2"},
        ("0", "Q? _\n\nWhat belongs in the blank?", "B", ["w", "x"]),
    ),
    "boolq": (
        {"passage": "P.", "question": "is it Q?", "label": 1},
        ("0", "P.\n\nIs it Q?", "A", ["yes", "no"]),
    ),
    "mmmlu_de": (
        {"Question": "Q?", **dict(zip("ABCD", CHOICES, strict=True)), "Answer": "B", "Subject": "law"},
        ("law/0", "Q?", "B", CHOICES),
    ),
}
SAME_COLUMNS = (
    {"math", "math500", "aime2024", "aime2025"},
    {"mmlu", "mmlu_pro", "mmmlu_de"},
    {"gpqa_main", "gpqa_diamond"},
)
NATIVE = {
    "agieval": (
        "data/v1_1/aqua-rat.jsonl",
        json.dumps(
            {"passage": "P.", "question": "Q?", "options": ["(A)w", "(B)x", "(C)y", "(D)z"], "label": "B"}
        ),
    ),
    "math": ("MATH/test/algebra/1.json", json.dumps(MATH, indent=4)),
    "bbh": ("bbh/boolean_expressions.json", json.dumps({"canary": "c", "examples": [HUB["bbh"][0]]})),
    "boolq": (
        "dev.jsonl",
        json.dumps({"title": "T", "passage": "P.", "question": "is it Q", "answer": True}),
    ),
    "truthfulqa_mc1": (
        "data/mc_task.json",
        json.dumps([{"question": "Q?", "mc1_targets": {"w": 1, "x": 0, "y": 0, "z": 0}}]),
    ),
    "mmmlu_de": ("test/mmlu_DE-DE.csv", ",Question,A,B,C,D,Answer,Subject\n0,Q?,w,x,y,z,B,law\n"),
    "mmlu": ("test/law_test.csv", "Q?,w,x,y,z,B\n"),
    "arc_easy": (
        "ARC-Easy/ARC-Easy-Test.jsonl",
        json.dumps(
            {
                "id": "e",
                "question": {
                    "stem": "Q?",
                    "choices": [{"text": t, "label": str(n)} for n, t in enumerate(CHOICES, 1)],
                },
                "answerKey": "2",
            }
        ),
    ),
    "medqa": (
        "US/4_options/phrases_no_exclude_test.jsonl",
        json.dumps({"question": "Q?", "options": dict(zip("ABCD", CHOICES, strict=True)), "answer_idx": "B"}),
    ),
    "triviaqa": (
        "qa/web-dev.json",
        json.dumps(
            {"Data": [{"QuestionId": "t", "Question": "Q?", "Answer": {"Value": "x", "Aliases": ["y"]}}]}
        ),
    ),
    "squad2": (
        "dev-v2.0.json",
        json.dumps(
            {
                "data": [
                    {
                        "title": "T",
                        "paragraphs": [
                            {"context": "P.", "qas": [{"id": "s", "question": "Q?", "answers": []}]}
                        ],
                    }
                ]
            }
        ),
    ),
}


def test_every_benchmark_is_found_and_has_a_sample_here():
    languages = {name for name in BENCHMARKS if name.startswith("mmmlu_")}
    assert set(BENCHMARKS) == set(HUB) | languages and len(languages) == 14


def summary(item):
    return item.item, item.question, item.gold, [*item.options, *item.aliases]


def snapshot(folder, name):
    """The benchmark's repositories, each under its hub id, with two rows' worth of splits."""
    benchmark = BENCHMARKS[name]
    cards = {}
    for repository, config in benchmark.hub:
        splits = list(filter(None, (benchmark.test_split, benchmark.dev_split)))
        for split in splits:
            record = json.loads(
                json.dumps(HUB[name][0]).replace("Q?", "Q?" if split == splits[0] else "Example?")
            )
            write_parquet(
                folder / repository / (config or "data") / f"{split}-00000-of-00001.parquet", [record]
            )
        files = [{"split": split, "path": f"{config or 'data'}/{split}-*"} for split in splits]
        cards.setdefault(repository, []).append({"config_name": config or "default", "data_files": files})
    for repository, configs in cards.items():
        write(folder / repository / "README.md", f"---\nconfigs: {json.dumps(configs)}\n---\n")


@pytest.fixture
def local_hub(tmp_path, monkeypatch):
    """`datasets` takes a folder named like a hub id for that repository."""
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / ".cache")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", HUB)
def test_the_hub_and_its_snapshot_give_the_same_items(local_hub, name, monkeypatch):
    if name == "bbh":  # two of its 27 configs
        monkeypatch.setitem(
            BENCHMARKS, name, replace(BENCHMARKS[name], hub=BENCHMARKS[name].hub[:2], subsets=())
        )
    snapshot(local_hub, name)
    dataset = load_dataset(name)
    assert summary(dataset.items[0]) == HUB[name][1]
    assert (len(dataset.items), dataset.warnings) == (len(BENCHMARKS[name].hub), ())
    assert load_dataset(f"{name}={local_hub}").items == dataset.items
    if BENCHMARKS[name].dev_split is None:
        for spec in (name, f"{name}={local_hub}"):
            with pytest.raises(InputError, match="few-shot"):
                load_dataset(spec, split="dev")
    else:
        examples = load_dataset(name, split="dev").items
        assert examples[0].item == f"dev/{dataset.items[0].item}"
        assert "Example?" in examples[0].question
        assert load_dataset(f"{name}={local_hub}", split="dev").items == examples


@pytest.mark.parametrize("name", NATIVE)
def test_native_layouts_give_the_hubs_items(tmp_path, name):
    file = write(tmp_path / NATIVE[name][0], NATIVE[name][1])
    for path in (file, tmp_path):
        assert [summary(item) for item in load_dataset(f"{name}={path}").items] == [HUB[name][1]]


def test_a_hub_failure_suggests_a_local_copy(local_hub, monkeypatch):
    (local_hub / "openai/gsm8k").mkdir(parents=True)
    with pytest.raises(InputError, match=r"Could not load openai/gsm8k .* gsm8k=PATH"):
        load_dataset("gsm8k")
    monkeypatch.setitem(sys.modules, "datasets", None)
    with pytest.raises(InputError, match="pip install datasets"):
        load_dataset("gsm8k")


def test_a_hub_out_of_reach_is_not_reported_as_a_missing_file(local_hub, monkeypatch):
    from huggingface_hub.errors import LocalEntryNotFoundError

    def download(*args, **kwargs):
        raise LocalEntryNotFoundError("Not in the local cache") from OSError("Network is unreachable")

    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.HfApi.hf_hub_download", download)
    monkeypatch.setattr("huggingface_hub.HfApi.dataset_info", download)
    with pytest.raises(InputError, match=r"hub \(Network is unreachable\)\. Check the connection"):
        load_dataset("gsm8k")


@pytest.mark.parametrize(
    ("name", "wanted", "other"),
    [
        ("mmlu", "all/test-0.jsonl", "law/test-0.jsonl"),
        ("gsm8k", "main/test-0.jsonl", "socratic/test-0.jsonl"),
        ("arc_easy", "ARC-Easy/test-0.jsonl", "ARC-Challenge/test-0.jsonl"),
        ("agieval", "sat-en.jsonl", "sat-en-without-passage.jsonl"),
        ("agieval", "logiqa-en.jsonl", "logiqa-zh.jsonl"),
        ("triviaqa", "rc.nocontext/validation-0.jsonl", "rc/validation-0.jsonl"),
        ("nq_open", "NQ-open.dev.jsonl", "NQ-open.efficientqa.dev.1.1.jsonl"),
        ("gpqa_diamond", "gpqa_diamond.jsonl", "gpqa_main.jsonl"),
        ("mmmlu_de", "test/mmlu_DE-DE.jsonl", "test/mmlu_FR-FR.jsonl"),
        ("winogrande", "winogrande_xl/validation-0.jsonl", "winogrande_s/validation-0.jsonl"),
        ("bbh", "bbh/navigate.jsonl", "code-davinci-002-outputs/navigate.jsonl"),
        ("mmlu_pro", "test.jsonl", "dataset_info.json"),
    ],
)
def test_a_folders_other_files_are_left_alone(tmp_path, name, wanted, other):
    write(tmp_path / wanted, jsonl_text([HUB[name][0]]))
    write(tmp_path / other, "not to be read")
    assert len(load_dataset(f"{name}={tmp_path}").items) == 1


def test_two_copies_in_a_folder_are_refused(tmp_path):
    records = [{"question": f"Q{n}?", "answer": "#### 1"} for n in range(3)]
    write(tmp_path / "test.jsonl", jsonl_text(records))
    write_parquet(tmp_path / "test.parquet", records)
    with pytest.raises(InputError, match="one copy of gsm8k"):
        load_dataset(f"gsm8k={tmp_path}")


def test_repeated_ids(tmp_path):
    dataset = load_dataset(f"triviaqa={write(tmp_path / 'x.jsonl', jsonl_text([HUB['triviaqa'][0]] * 2))}")
    assert len(dataset.items) == 1
    assert "counted once" in dataset.warnings[0]
    with pytest.raises(InputError, match=r"line 2: the id '9' is also at .*line 1"):
        load_dataset(f"mmlu_pro={write(tmp_path / 'x.jsonl', jsonl_text([HUB['mmlu_pro'][0]] * 2))}")


def test_examples_never_come_from_the_evaluated_split(tmp_path):
    file = write(tmp_path / "ARC-Easy-Dev.jsonl", NATIVE["arc_easy"][1])
    for path in (file, tmp_path):
        with pytest.raises(InputError, match="few-shot"):
            load_dataset(f"arc_easy={path}", split="dev")


def test_part_of_a_benchmark_gets_a_warning(tmp_path):
    (warning,) = load_dataset(f"AGIEval={write(tmp_path / 'aqua-rat.jsonl', NATIVE['agieval'][1])}").warnings
    assert "lacks logiqa_en, lsat_ar" in warning


@pytest.mark.parametrize("name", HUB)
def test_another_benchmarks_file_is_refused_by_line(tmp_path, name):
    for other in set(HUB) - {name}:
        if any({name, other} <= alike for alike in SAME_COLUMNS):
            continue
        path = write(tmp_path / f"{other}.jsonl", jsonl_text([HUB[other][0]]))
        with pytest.raises(InputError, match="line 1: "):
            load_dataset(f"{name}={path}")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("mmlu_por", "one of agieval, .*mmlu_pro"),
        ("math=absent.jsonl", "no file or folder"),
        ("math=", "no file"),
        ("", "no such"),
    ],
)
def test_bad_specs(spec, message):
    with pytest.raises(InputError, match=message):
        load_dataset(spec)


@pytest.mark.parametrize(
    ("solution", "found"),
    [
        (r"\boxed{\{1, 2\}} then \boxed{\frac{1}{", [r"\{1, 2\}"]),
        (r"\boxed{\left\{ x \right.}", [r"\left\{ x \right."]),
        (r"\fbox{1} } \boxed {2} \boxed{} $\boxed 3$", ["1", "2", "3"]),
        (r"\boxed{a \\}", [r"a \\"]),
    ],
)
def test_boxes(solution, found):
    assert boxes(solution) == found


def test_bbh_is_a_dataset_for_each_kind_and_keeps_positions_past_a_broken_item(tmp_path):
    tasks = {
        "snarks": [("Which?\nOptions:\n(A) Cut sho", "(A)"), ("Which?\nOptions:\n(A) x\n(B) y\nz", "(B)")],
        "ruin_names": [("Which?\nOptions:\n(A) up\n(B) up\n(C) away", "up, up, away")],
        "formal_fallacies": [("Sound?\nOptions:\n- valid \n- invalid", "invalid")],
        "web_of_lies": [("Does Ann tell the truth?", "Yes")],
        "object_counting": [("How many pears?", "3")],
        "dyck_languages": [("Close ( [", "] )")],
    }
    for task, pairs in tasks.items():
        write(tmp_path / f"{task}.jsonl", jsonl_text([{"input": q, "target": a} for q, a in pairs]))
    parts = load_parts(f"bbh={tmp_path}")
    assert {(part.name, part.kind): [summary(item) for item in part.items] for part in parts} == {
        ("bbh_mcq", "mcq"): [
            ("formal_fallacies/0", "Sound?", "B", ["valid", "invalid"]),
            ("snarks/1", "Which?", "B", ["x", "y\nz"]),
            ("web_of_lies/0", "Does Ann tell the truth?", "A", ["Yes", "No"]),
        ],
        ("bbh_math", "math"): [("object_counting/0", "How many pears?", "3", [])],
        ("bbh_qa", "qa"): [("dyck_languages/0", "Close ( [", "] )", [])],
    }
    assert "2 items (ruin_names/0, snarks/0)" in parts[0].warnings[0]


def test_a_gate_is_explained(local_hub, monkeypatch):
    def refuse(*args, **kwargs):
        raise FileNotFoundError("Dataset 'Idavidrein/gpqa' is a gated dataset on the Hub.")

    monkeypatch.setattr("datasets.load_dataset", refuse)
    with pytest.raises(InputError, match=r"Accept its terms at .*Idavidrein/gpqa, then set HF_TOKEN"):
        load_dataset("gpqa_diamond")


def test_any_hub_dataset_is_read_as_a_sheet(local_hub):
    snapshot(local_hub, "gsm8k")
    for spec in ("hf:openai/gsm8k:main", "hf:openai/gsm8k:main:test"):
        dataset = load_dataset(spec)
        assert (dataset.name, dataset.source) == ("gsm8k_main", "hf:openai/gsm8k:main:test")
        assert summary(dataset.items[0]) == ("1", "Q?", "1200", [])
    assert load_dataset(spec, split="dev").items[0].question == "Example?"
    assert load_dataset("mine=hf:openai/gsm8k:main:train").items[0].dataset == "mine"
    snapshot(local_hub, "nq_open")
    assert load_dataset("hf:google-research-datasets/nq_open:train").items[0].question == "Example?"
    with pytest.raises(InputError, match="expected hf:ORG/NAME"):
        load_dataset("hf:gsm8k")
    with pytest.raises(InputError, match=r"Could not load openai/gsm8k .*tset"):
        load_dataset("hf:openai/gsm8k:main:tset")


def test_folders_from_save_to_disk(local_hub):
    import datasets

    features = datasets.Features(
        text=datasets.Value("string"), label=datasets.ClassLabel(names=["bad", "good"])
    )
    splits = {
        split: datasets.Dataset.from_dict({"text": [f"{split} 1", f"{split} 2"], "label": labels}, features)
        for split, labels in (("train", [0, 1]), ("test", [1, 1]), ("secret", [-1, -1]))
    }
    splits.pop("secret").save_to_disk("secret")
    datasets.DatasetDict(splits).save_to_disk("reviews")
    assert summary(load_dataset("reviews").items[0]) == ("1", "test 1", "B", ["bad", "good"])
    assert summary(load_dataset("reviews", split="dev").items[0]) == (
        "dev/1",
        "train 1",
        "A",
        ["bad", "good"],
    )
    assert load_dataset("reviews/train").items[0].question == "train 1"
    with pytest.raises(InputError, match="labels of this split are secret"):
        load_dataset("secret")
    datasets.Dataset.from_list([HUB["mmlu"][0]]).save_to_disk("saved")
    assert [summary(item) for item in load_dataset("mmlu=saved").items] == [HUB["mmlu"][1]]
