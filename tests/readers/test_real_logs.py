"""The readers on logs that the tools themselves wrote."""

from collections import Counter

import pytest

from steady_eval.generate.datasets import load_dataset
from support.logs import read_logs

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# By folder, then by run, dataset and arm: the rows, and those that the tool logged as right.
EXPECTED = {
    "inspect": {
        ("openai/gpt-4o-mini", "popularity", "default"): (10, 0),
        ("ollama/qwen2.5:0.5b", "arc_easy", "default"): (3, 1),
        ("anthropic/claude-sonnet-4-0", "arc_easy", "default"): (5, 5),
        ("openai/azure/gpt-4o-mini", "pubmedqa", "default"): (2, 2),
        ("openai/gpt-4o (2025-12-19T12:36:45+00:00)", "mmlu", "default"): (1, 0),
        ("openai/gpt-4o", "mmlu", "default"): (1, 0),
    },
    "lm_eval_other/gsm8k_olot": {("tinyllama", "gsm8k", "default"): (3, 0)},
    "lm_eval_other/math_hard_solar": {
        ("upstage/SOLAR-10.7B-Instruct-v1.0", "math_hard", "default"): (123, 0)
    },
    "lm_eval_other/mmlu_vicuna_old_format": {("lmsys/vicuna-33b-v1.3", "mmlu", "protocol"): (235, 107)},
    "lm_eval_other/winogrande_loglikelihood": {
        ("llama3.1-pro16-0827-Inst-nc-chat_241016", "winogrande", "protocol"): (10, 7)
    },
    "lm_eval_score/real": {
        (SMOL, "agieval", "protocol"): (40, 10),
        (SMOL, "agieval", "prompt"): (50, 0),
        (SMOL, "agieval", "order"): (20, 0),
        (SMOL, "mmlu_pro", "seed"): (25, 0),
    },
    "mmlu_pro": {
        ("DeepSeek-Coder-V2", "mmlu_pro", "default"): (10_351, 6_586),
        ("Meta-Llama-3-70B", "mmlu_pro", "default"): (12_032, 6_258),
        ("Meta-Llama-3_1-8B-Instruct", "mmlu_pro", "default"): (12_032, 5_317),
        ("Phi-3-mini-4k-instruct", "mmlu_pro", "default"): (12_032, 4_991),
        ("Qwen1.5-72B-Chat", "mmlu_pro", "default"): (12_032, 5_673),
        ("gemini-1.5-pro-002", "mmlu_pro", "default"): (12_020, 8_444),
    },
    "nemo_skills": {("nemo_skills", "default", "seed"): (150, 107)},
    "qwen3_think": {
        ("cs_nothink", "mmlu_pro", "default"): (410, 318),
        ("cs_think", "mmlu_pro", "default"): (410, 331),
    },
}


@pytest.fixture(scope="module")
def archives(shared):
    return shared / "data" / "archives"


@pytest.fixture(scope="module")
def replay(archives):
    return read_logs(archives / "lm_eval_score" / "replay")


@pytest.mark.parametrize("folder", EXPECTED)
def test_rows_and_logged_verdicts(archives, folder):
    read = read_logs(archives / folder)
    rows = Counter((row.run, row.dataset, row.arm) for row in read.rows)
    right = Counter((row.run, row.dataset, row.arm) for row in read.rows if row.logged_correct)
    assert {key: (count, right[key]) for key, count in rows.items()} == EXPECTED[folder]
    assert len({(r.run, r.dataset, r.arm, r.item, r.variant, r.seed) for r in read.rows}) == len(read.rows)
    assert [path.name for path in read.left] in ([], ["multiple_choice_items.jsonl"])
    assert ("skipped 43 stray values" in read.warnings) == (folder == "mmlu_pro")


@pytest.mark.parametrize("name", ["math_ten_models.jsonl.gz", "math_eight_samples.jsonl.gz"])
def test_plain_rows_are_left_alone(archives, name):
    assert read_logs(archives / name).left == [archives / name]


def test_all_arms_and_seed_folders_are_one_run(replay):
    assert (replay.left, replay.warnings, {row.run for row in replay.rows}) == ([], "", {"replay"})
    conditions = {(row.arm, row.variant, row.seed) for row in replay.rows}
    assert conditions == {
        *(("prompt", str(prompt), 0) for prompt in range(10)),
        *(("order", slot, 0) for slot in "ABCDEFGHIJ"),
        *(("seed", "default", seed) for seed in range(1, 6)),
    }


def test_every_order_leads_back_to_the_same_options_and_gold(replay):
    seen = {}
    for row in replay.rows:
        if row.kind == "mcq":
            original = [option for _, option in sorted(zip(row.option_order, row.options, strict=True))]
            item = (original, row.option_order[ord(row.gold) - ord("A")])
            assert seen.setdefault((row.dataset, row.item), item) == item
    assert len(seen) == 71 + 60


def test_reported_figures(replay, archives):
    consistency = {(f.dataset, f.arm): round(f.value, 4) for f in replay.notes.logged if f.name == "cr"}
    assert consistency == {
        ("agieval", "prompt"): 0.4510,
        ("agieval", "order"): 0.4977,
        ("agieval", "seed"): 0.4606,
        ("math", "prompt"): 0.4194,
        ("math", "seed"): 0.4014,
        ("mmlu_pro", "prompt"): 0.2793,
        ("mmlu_pro", "order"): 0.3522,
        ("mmlu_pro", "seed"): 0.2267,
    }
    one_seed = read_logs(archives / "lm_eval_score/replay/non_greedy/seed_2")
    assert {figure.name for figure in one_seed.notes.logged} == {"accuracy"}


def test_items_are_the_ones_that_steady_generates(replay, shared):
    items = {item.item: item for item in load_dataset(f"agieval={shared / 'data/items/agieval'}").items}
    rows = [row for row in replay.rows if (row.dataset, row.arm) == ("agieval", "seed")]
    assert len(rows) == 355
    for row in rows:
        item = items[row.item]
        assert (row.question, row.category, row.cluster) == (item.question, item.category, item.cluster)
