"""The definitions of thinking, run-on and replay that every parser shares."""

import duckdb
import pytest

from steady_eval.sql.catalog import Catalog

FIVE = "".join(f"The answer is {number}.\n" for number in (6, 39, 8, 33, 2))


@pytest.fixture(scope="module")
def value():
    catalog = Catalog(duckdb.connect())
    return lambda call, *values: catalog.records(f"select {call} as value", values)[0]["value"]


@pytest.mark.parametrize(
    ("response", "finish_reason", "reply"),
    [
        ("<think>Größe</think>\n\nOslo", None, "Oslo"),
        ("Bergen</think>Oslo", None, "Oslo"),
        ("<think>Bergen", None, ""),
        ("Oslo<think>ü</think>!", None, "Oslo" + "\n" * 16 + "!"),
        ("<|channel>thought\nBergen\n<channel|>Oslo", None, "Oslo"),
        ("<|open|>think<|sep|>Bergen<|close|>think<|sep|><|open|>response<|sep|>Oslo", None, "Oslo"),
        ("Bergen<|close|>think<|sep|><|open|>response<|sep|>Oslo", None, "Oslo"),
        ("<|open|>think<|sep|>Bergen", "length", ""),
        ("<unused94>thought\nBergen<unused95>Oslo", None, "Oslo"),
        ("<scratchpad>Bergen</scratchpad>Oslo", None, "Oslo"),
        ("<reasoning>Bergen</reasoning>Oslo", None, "Oslo"),
        ("<reasoning>The answer is Bergen, unless", "length", ""),
        ("Bergen?\n[BEGIN FINAL RESPONSE]\nOslo", None, "Oslo"),
        ("Thinking Process:\n1. Bergen", "length", ""),
        ("Okay, Bergen. Wait, the", "length", ""),
        ("Okay, Bergen. Wait, Oslo.", "stop", "Okay, Bergen. Wait, Oslo."),
        ("Okay, Bergen. Wait.</think>Oslo, as", "length", "Oslo, as"),
        ("Okay, Oslo, as the", "length", "Okay, Oslo, as the"),
    ],
)
def test_thinking_goes_and_the_reply_keeps_its_distance_from_the_end(value, response, finish_reason, reply):
    assert value("without_thinking(?, ?::varchar)", response, finish_reason) == reply


def test_run_on_is_cut_only_after_an_answer(value):
    text = "Well.\nQuestion: Sum?\nIt is 4.\nQuestion: More?\nIt is 5."
    assert value(r"before_run_on(?, 'is \d')", text) == "Well.\nQuestion: Sum?\nIt is 4."


def test_replayed_examples_go_but_a_restart_and_a_loop_stay(value):
    for own in ("The answer is 52.\n", "Four bags. The answer is 52."):
        assert value("after_replay(?)", FIVE + own) == own
    for text in ("The answer is 6.\nThe answer is 7.\nThe answer is 8.\n", FIVE * 3):
        assert value("after_replay(?)", text) == text
