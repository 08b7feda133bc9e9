"""Other tools' real outputs, against the figures of the tools themselves."""

import pytest

from steady_eval.score.api import score
from steady_eval.score.session import Session

GPT, QWEN, DUMMY = "gpt-4o", "qwen-7b-chat-hf", "eee-smoke/dummy-model"
# By folder, then by run and dataset: right answers and items, by the source's verdicts or its rule.
LOGGED = {
    "helm": {
        ("eleutherai/pythia-1b-v0", "hellaswag"): (3, 10),
        ("openai/gpt2", "mmlu"): (1, 10),
        ("openai/gpt2", "narrative_qa"): (0, 5),
    },
    "evalscope": {("qwen-plus", "gsm8k"): (10, 10), ("qwen-plus", "iquiz"): (17, 20)},
    "opencompass": {("GPT4", "1-2"): (72, 120), (QWEN, "1-2"): (47, 120)},
    "lighteval": {(DUMMY, "anli"): (0, 2), (DUMMY, "squad_v2"): (0, 2)},
    "zeroeval": {
        ("openai/gpt-4o-mini-2024-07-18", "gsm"): (121, 130),
        ("meta-llama/Meta-Llama-3.1-405B-Instruct@hyperbolic", "mmlu-redux"): (40, 51),
    },
    "lm_eval_bbh": {(GPT, "leaderboard_bbh"): (59, 80)},
    "lm_eval_labels": {
        (GPT, "kobest_copa"): (99, 100),
        (GPT, "kobest_sentineg"): (97, 100),
        (GPT, "kobest_wic"): (26, 80),
    },
    "lm_eval_embedded": {("meta-llama/Llama-2-7b-hf", "winogrande"): (106, 150)},
}
# The task's filter keeps a final full stop, so lm-eval logged 25 right answers as wrong.
REPARSED = {(GPT, "kobest_wic"): (51, 80), (QWEN, "1-2"): (49, 120)}  # for Qwen, see the last test


def counts(folder, parser):
    results = score(folder, parser=parser).results
    return {(each.run, each.dataset): (round(each.accuracy * each.items), each.items) for each in results}


@pytest.fixture(scope="module")
def foreign(shared):
    return shared / "data" / "archives" / "foreign"


@pytest.mark.parametrize("folder", LOGGED)
def test_the_logged_figures(foreign, folder):
    assert counts(foreign / folder, "logged") == LOGGED[folder]


@pytest.mark.parametrize("folder", LOGGED)
def test_the_default_parser_agrees(foreign, folder):
    expected = {key: REPARSED.get(key, logged) for key, logged in LOGGED[folder].items()}
    assert counts(foreign / folder, None) == expected


def test_lawbench_differs_only_where_one_side_reads_no_answer(foreign):
    """Its rule takes a letter from anywhere, as long as the response holds no other, even in an explanation.

    The default parser wants the letter stated as the answer, and lets an explanation name the others.
    """
    answers = []
    for parser in ("logged", None):
        with Session(foreign / "opencompass", parser=parser) as session:
            answers.append(session.sql("select answer from graded order by run, item").fetchall())
    both = [(theirs, ours) for (theirs,), (ours,) in zip(*answers, strict=True) if theirs and ours]
    assert len(both) > 200
    assert all(theirs == ours for theirs, ours in both)
