import io
import random
from collections import Counter

import pytest

from steady_eval.common.errors import InputError
from steady_eval.generate.arms.base import request_seed
from steady_eval.generate.datasets.items import Item
from steady_eval.generate.datasets.selection import Shard, by_passage, sample
from steady_eval.generate.reporter import Reporter

SIZES = {"large": 600, "medium": 300, "small": 97, "tiny": 3}
ITEMS = [
    Item("set", f"{category}/{number}", "math", "?", "1", category=category)
    for category, size in SIZES.items()
    for number in range(size)
]


def test_a_larger_sample_extends_a_smaller_one():
    everything = sample(ITEMS, None)
    assert sorted(everything, key=ITEMS.index) == ITEMS
    assert all(sample(ITEMS, limit) == everything[:limit] for limit in (1, 4, 5, 99, 5000))


def test_a_sample_covers_every_category_and_then_follows_their_sizes():
    assert {item.category for item in sample(ITEMS, 4)} == set(SIZES)
    counts = Counter(item.category for item in sample(ITEMS, 101))
    assert counts == {"large": 60, "medium": 30, "small": 10, "tiny": 1}


def test_a_sample_does_not_depend_on_the_order_of_the_source():
    assert sample(random.Random(0).sample(ITEMS, len(ITEMS)), 50) == sample(ITEMS, 50)


def test_samples_shards_and_seeds_stay_the_same_from_release_to_release():
    assert [item.item for item in sample(ITEMS, 3)] == ["large/168", "medium/160", "small/73"]
    assert [place for place in range(12) if Shard(1, 3).holds(ITEMS[place])] == [7, 9, 10]
    assert request_seed(ITEMS[0], 1) == 454070459


def test_items_that_share_a_passage_are_asked_together():
    clusters = {"a": "p", "b": None, "c": "q", "d": "p", "p": None}
    items = [Item("set", name, "math", "?", "1", cluster=cluster) for name, cluster in clusters.items()]
    assert "".join(item.item for item in by_passage(items)) == "adbcp"


def test_shards_overlap_exactly_when_they_share_an_item():
    shards = [Shard(index, count) for count in (1, 2, 3, 4, 6) for index in range(count)]
    held = {shard: {item.item for item in ITEMS if shard.holds(item)} for shard in shards}
    assert all(one.overlaps(other) == bool(held[one] & held[other]) for one in shards for other in shards)


@pytest.mark.parametrize("text", ["4/4", "1/0", "-1/4", "1", "a/b", "", "slurm"])
def test_bad_shards_are_refused(text, monkeypatch):
    monkeypatch.delenv("SLURM_ARRAY_TASK_ID", raising=False)
    with pytest.raises(InputError, match="--shard"):
        Shard.parse(text)


@pytest.mark.parametrize(
    ("array", "shard"),
    [
        ({"ID": 0, "MIN": 0, "MAX": 7, "COUNT": 8}, Shard(0, 8)),
        ({"ID": 4, "MIN": 1, "MAX": 4, "COUNT": 4}, Shard(3, 4)),
        ({"ID": 4, "MIN": 0, "MAX": 6, "COUNT": 4, "STEP": 2}, Shard(2, 4)),
        ({"ID": 5, "MIN": 2, "MAX": 5, "COUNT": 2}, None),
    ],
)
def test_slurm_arrays(array, shard, monkeypatch):
    for name, value in {"STEP": 1, **array}.items():
        monkeypatch.setenv(f"SLURM_ARRAY_TASK_{name}", str(value))
    if shard:
        assert Shard.parse("slurm") == shard
    else:
        with pytest.raises(InputError, match="without gaps"):
            Shard.parse("slurm")


def test_a_log_gets_whole_lines_with_rate_and_time_left():
    log, now = io.StringIO(), 0
    reporter = Reporter(log, clock=lambda: now)
    reporter.start(100)
    for _ in range(100):
        now += 0.5
        reporter.advance(tokens=10)
    assert log.getvalue() == (
        "60/100 requests (60%), 2.00/s, 20 tokens/s, 0:00:20 left\n"
        "100/100 requests (100%), 2.00/s, 20 tokens/s, took 0:00:50\n"
    )
