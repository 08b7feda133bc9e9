"""The real copies under ../shared: counts, known dirt, and the wording that lm-eval logged."""

import gzip
import json
from collections import Counter
from functools import cache

import pytest

from steady_eval.generate.datasets import load_dataset


@pytest.fixture(scope="module")
def real(shared):
    @cache
    def load(name, folder=None, split="test"):
        return load_dataset(f"{name}={shared / 'data/items' / (folder or name)}", split=split)

    return load


def by_id(dataset):
    return {item.item: item for item in dataset.items}


@pytest.mark.parametrize(
    ("name", "folder", "kind", "count"),
    [
        ("mmlu_pro", None, "mcq", 12_032),
        ("agieval", None, "mcq", 2_340),
        ("agieval", "agieval_hub_layout", "mcq", 71),
        ("math", None, "math", 5_000),
        ("math500", None, "math", 500),
        ("mmlu", None, "mcq", 387),
        ("arc_easy", "arc", "mcq", 570),
        ("arc_challenge", "arc", "mcq", 299),
        ("medqa", None, "mcq", 1_273),
        ("gsm8k", None, "math", 1_319),
        ("triviaqa", "triviaqa/triviaqa_sm_sub.jsonl.gz", "qa", 3_000),
        ("triviaqa", "triviaqa/triviaqa_sample.json", "qa", 1),
        ("nq_open", None, "qa", 3_610),
        ("squad2", None, "qa", 6_078),
    ],
)
def test_every_item_loads(real, name, folder, kind, count):
    dataset = real(name, folder) if folder else real(name)
    assert (dataset.kind, len(by_id(dataset)), len(dataset.items)) == (kind, count, count)
    assert "/" not in dataset.source
    for item in dataset.items:
        assert item.question.strip()
        assert item.gold or name == "squad2"
        assert (item.gold in tuple("ABCDEFGHIJ"[: len(item.options)])) == (kind == "mcq")


def test_mmlu_pro_dirt(real):
    dataset = real("mmlu_pro")
    assert sum(len(item.options) < 10 for item in dataset.items) == 2_050
    assert by_id(dataset)["3983"].gold == "C"
    assert ["3983" in warning for warning in dataset.warnings] == [True]


def test_agieval_dirt(real):
    items = real("agieval").items
    assert sum(len(item.options) == 5 for item in items) == 1_263
    assert sum(len(set(item.options)) < len(item.options) for item in items) == 8
    assert not any(option.startswith(("(A)", "(B)", "A? ", "D? ")) for i in items for option in i.options)
    assert len({item.cluster for item in items if item.category == "lsat_rc"}) == 40
    assert {item.cluster for item in items if item.category == "aqua_rat"} == {None}


def test_agieval_gold_is_the_option_that_carries_the_answers_label(real, shared):
    with gzip.open(shared / "data/items/agieval/logiqa-en.jsonl.gz") as file:
        records = [json.loads(line) for line in file]
    items = [item for item in real("agieval").items if item.category == "logiqa_en"]
    for record, item in zip(records, items, strict=True):
        for option in record["options"]:
            if option.startswith(f"({record['label']})"):
                assert item.options["ABCD".index(item.gold)] == option[3:]
    assert sum(record["label"] != item.gold for record, item in zip(records, items, strict=True)) == 12


def test_agieval_layouts_give_the_same_items(real):
    native = {item.question + item.options[0]: item for item in real("agieval").items}
    for item in real("agieval", "agieval_hub_layout").items:
        assert item == native[item.question + item.options[0]]


def test_math_gold_is_math500s_answer(real, shared):
    golds = {item.question: item.gold for item in real("math").items}
    with gzip.open(shared / "data/items/math500/test.jsonl.gz") as file:
        records = [json.loads(line) for line in file]
    assert [golds[record["problem"]] for record in records] == [
        record["answer"].strip() for record in records
    ]
    assert len({item.category for item in real("math").items}) == 7


def test_math_gold_holds_every_value_that_was_asked_for(real):
    golds = [item.gold for item in real("math").items]
    assert (golds[414], golds[2152]) == ("-2, 1", "5 - 10i, 11, -3 + 6i")
    assert golds[91] == "161"  # an earlier box holds a step on the way


def test_other_benchmarks(real):
    assert Counter(item.category for item in real("mmlu", split="dev").items) == dict.fromkeys(
        ("anatomy", "astronomy", "college_mathematics"), 5
    )
    assert "its dev split is evaluated" in real("arc_easy", "arc").warnings[0]
    assert all(item.gold.lstrip("-").isdigit() for item in real("gsm8k").items)
    assert not any(item.question.startswith("Question:") for item in real("triviaqa").items)


def test_squad_keeps_its_unanswerable_questions(real, shared):
    with gzip.open(shared / "data/items/squad2/dev-v2.0.json.gz") as file:
        paragraphs = [paragraph for article in json.load(file)["data"] for paragraph in article["paragraphs"]]
    impossible = {asked["id"] for p in paragraphs for asked in p["qas"] if asked["is_impossible"]}
    assert {item.item for item in real("squad2").items if not item.gold} == impossible != set()
    assert len({item.cluster for item in real("squad2").items}) == len(paragraphs)


@pytest.mark.parametrize(
    ("name", "folder"), [("mmlu_pro", None), ("agieval", "agieval_hub_layout"), ("math", None)]
)
def test_items_render_as_lm_eval_rendered_them(real, shared, name, folder):
    dataset = real(name, folder) if folder else real(name)
    items = {(item.question, item.options): item for item in dataset.items}
    logs = (shared / "data/archives/lm_eval_score/replay" / name).rglob("samples_*prompt_robustness*")
    rows = [json.loads(line) for log in logs for line in log.read_text().splitlines()]
    assert len(rows) >= 100
    for row in rows:
        doc = row["doc"]
        item = items[doc["question"], tuple(doc.get("options", ()))]
        options = "".join(
            doc["options_format"].format(letter=letter, option=option)
            for letter, option in zip("ABCDEFGHIJ", item.options, strict=False)
        )
        prompt = doc["prompt"].format(question=item.question, options=options, category=item.category)
        assert prompt == row["arguments"]["gen_args_0"]["arg_0"]
