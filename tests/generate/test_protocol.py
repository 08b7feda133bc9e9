"""What the three arms ask, and what their rows record."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby

import pytest

from steady_eval.common.errors import InputError, SteadyError
from steady_eval.engines.base import LikelihoodRequest, Prompt
from steady_eval.generate.arms import ARMS
from steady_eval.generate.arms.base import Ask, Condition
from support.instant_engine import InstantEngine, rendered
from support.runs import expected_keys, manifest_of, prompts_of, records_in, rows_of


def test_every_expected_key_gets_one_row(run, out):
    summary = run()
    rows = rows_of(out)
    assert set(rows) == expected_keys(out)
    assert Counter(key[2] for key in rows) == {"prompt": 120, "order": 50, "seed": 60}
    assert {key[2:] for key in rows} == {
        *(("prompt", digit, 0) for digit in "0123456789"),
        *(("order", letter, 0) for letter in "ABCDE"),
        *(("seed", "default", seed) for seed in range(1, 6)),
    }
    # An item's original order is also its first instruction, so it is asked once.
    assert (summary.rows, summary.written, summary.requests) == (230, 230, 218)
    assert manifest_of(out)["datasets"]["quiz"]["items"] == 12


def test_the_order_arm_swaps_gold_with_one_slot_and_shows_what_it_records(run, out):
    run(arms=["order"])
    rows, prompts = rows_of(out), prompts_of(out)
    orders = [rows["quiz", "q2", "order", slot, 0]["option_order"] for slot in "ABCD"]
    assert orders == [[2, 1, 0, 3], [0, 2, 1, 3], [0, 1, 2, 3], [0, 1, 3, 2]]
    assert (
        "\nA. choice 2x\nB. choice 2w\nC. choice 2v\nD. choice 2y\n" in prompts["quiz", "q2", "order", "A", 0]
    )
    assert "A, B, C or D" in prompts["quiz", "q2", "order", "A", 0]
    assert "A, B, C, D or E" in prompts["quiz", "q5", "order", "E", 0]


def test_equal_options_share_a_request_but_keep_their_own_order(run, out, tmp_path):
    path = tmp_path / "twins.jsonl"
    path.write_text(json.dumps({"id": "t", "question": "?", "options": ["x", "x", "y"], "answer": "A"}))
    assert run(datasets=path, arms=["order"]).requests == 2
    assert [row["option_order"] for _, row in sorted(rows_of(out).items())] == [
        [0, 1, 2],
        [1, 0, 2],
        [2, 1, 0],
    ]


def test_sampled_requests_have_their_own_streams_and_the_others_are_greedy(run):
    engine = InstantEngine()
    run(engine, temperature=0.9, max_tokens=77, system="Be brief.")
    asked = [request for request in engine.asked if "thing" in rendered(request.prompt)]
    assert Counter(request.temperature for request in asked) == {0: 158, 0.9: 60}
    assert len({request.seed for request in asked if request.temperature}) == 60
    assert {(request.max_tokens, request.prompt.messages[0]) for request in asked} == {
        (77, ("system", "Be brief."))
    }


def test_requests_that_share_a_prefix_are_neighbours(run):
    engine = InstantEngine()
    run(engine)
    prompts = [rendered(request.prompt) for request in engine.asked if "thing" in rendered(request.prompt)]
    items = [list(group) for _, group in groupby(prompts, lambda text: text.split("thing")[1][:3])]
    assert len(items) == 12
    assert all(texts == sorted(texts) for texts in items)


def test_math_has_no_order_arm(run, out, questions, tmp_path):
    path = tmp_path / "sums.jsonl"
    path.write_text(json.dumps({"id": "s", "question": "Find \\frac{1}{2} of {question}.", "answer": "1/2"}))
    with pytest.raises(InputError, match="nothing to generate"):
        run(datasets=path, arms=["order"])
    run(datasets=[questions, path])
    sums = {key: row for key, row in rows_of(out).items() if key[0] == "sums"}
    assert Counter(key[2] for key in sums) == {"prompt": 10, "seed": 5}
    assert not any("option_order" in row for row in sums.values())
    assert all("Find \\frac{1}{2} of {question}." in prompts_of(out)[key] for key in sums)


def test_a_prompt_that_is_too_long_is_a_row_and_a_warning(run, out):
    summary = run(InstantEngine(too_long=lambda prompt: "thing 3?" in prompt))
    long = [row for row in rows_of(out).values() if row["finish_reason"] == "prompt_too_long"]
    assert {(row["item"], row["response"]) for row in long} == {("q3", None)}
    assert "too long for the model in 19 rows" in summary.warnings[0]
    assert run().requests == 0


@pytest.mark.parametrize("text", ["", " a\r\n\x00\u2028 ", "half \ud83d pair"])
def test_responses_are_stored_untouched(run, out, text):
    class Fixed(InstantEngine):
        def complete(self, request):
            return replace(super().complete(request), text=text, reasoning="hm", prompt_text=None)

    run(Fixed(), arms=["prompt"], limit=1, logprobs=True)
    assert run(Fixed(), arms=["order"], limit=1, logprobs=True).written == 4
    stored = {(row["response"], row["reasoning"], *row["token_logprobs"]) for row in rows_of(out).values()}
    assert stored == {(text, "hm", -0.5, -1.5)}
    assert records_in(out / "prompts")[0]["messages"][0]["role"] == "user"


def test_an_engine_without_logprobs_says_so_before_any_work(run):
    engine = InstantEngine()
    engine.capabilities = frozenset()
    with pytest.raises(InputError, match="cannot give token log-probabilities"):
        run(engine, logprobs=True)
    assert engine.asked == []


def test_seeds_that_do_nothing_stop_the_run_and_are_recorded(run, out):
    with pytest.raises(SteadyError, match="failed the seed check"):
        run(InstantEngine(seeded=False))
    assert [check["name"] for check in manifest_of(out)["checks"] if check["fatal"]] == [
        "different_seeds_differ"
    ]
    assert not (out / "generations").exists()

    run(InstantEngine(model="another"))
    assert set(rows_of(out)) == expected_keys(out)
    assert manifest_of(out)["engine"]["model"] == "another"
    assert [check["passed"] for check in manifest_of(out)["checks"]] == [True, True]


def test_greedy_arms_need_no_seed_check(run, out):
    run(InstantEngine(seeded=False), arms="prompt, Order")
    assert manifest_of(out)["checks"] == []


def test_an_engine_that_answers_twice_doubles_no_row(run, out):
    class Echoing(InstantEngine):
        def generate(self, requests):
            return (result for result in super().generate(requests) for _ in range(2))

    with pytest.raises(SteadyError, match="answered a request twice"):
        run(Echoing(), arms=["prompt"])
    assert len(rows_of(out)) == 1


def test_a_new_arm_can_score_by_likelihood(run, out, monkeypatch):
    @dataclass(frozen=True, kw_only=True)
    class OptionText(Condition):
        def ask(self, item, seed):
            request = LikelihoodRequest(0, Prompt(text=item.question), item.options)
            return Ask(request, tuple(range(len(item.options))), tuple(map(len, item.options)))

        def describe(self):
            return {"continuations": ("option", "text")}

    monkeypatch.setitem(ARMS, "text", lambda context: [OptionText(arm="text", variant="raw")])
    run(arms=["prompt", "text"])
    row = rows_of(out)["quiz", "q0", "text", "raw", 0]
    assert (row["response"], row["option_logprobs"], row["option_lengths"]) == (None, [-9.0] * 4, [9] * 4)
    assert run(arms=["prompt", "text"]).present == 132
