"""TextFooler's search, against models whose weaknesses are known."""

import pytest

from steady_eval.engines.base import LikelihoodRequest, Likelihoods, Prompt
from steady_eval.generate.arms.perturb.attack import Attack
from steady_eval.generate.arms.perturb.helpers import Encoder, Filler, Judge
from steady_eval.generate.arms.perturb.neighbours import Neighbours, could_replace
from steady_eval.generate.arms.perturb.substitutes import Substitutes
from steady_eval.generate.datasets.items import Item

NEIGHBOURS = {"big": ["huge", "vast"], "car": ["auto"], "road": ["street"], "not": ["never"]}
QUESTION = "The big car is not on the road"


class Victim:
    """Each word adds its weight to the first option. Also stands in for helpers that accept most words."""

    def __init__(self, start=1.0, **weights):
        self.start, self.weights, self.batches = start, weights, []

    def loglikelihood(self, requests):
        self.batches.append([request.prompt.text for request in requests])
        for request in reversed(requests):
            words = request.prompt.text.split()
            gold = self.start + sum(self.weights.get(word, 0) for word in words)
            if "broken" in words or "overlong" in words:
                yield Likelihoods(
                    request.id, None, "error" if "broken" in words else "prompt_too_long", error="no"
                )
            else:
                yield Likelihoods(request.id, (gold - 20, -20, -21)[: len(request.continuations)])

    def fits(self, before, after, words):
        return [-5.0 if word == "clumsy" else 0.0 for word in words]

    def similarities(self, pairs):
        return [0.5 if "unlike" in new else 0.9 if "vast" in new else 0.95 for _, new in pairs]

    def equivalent(self, pairs):
        return ["opposite" not in new for _, new in pairs]

    def attack(self, *questions, budget=100, neighbours=NEIGHBOURS, options=("yes", "nay", "eh")):
        kind, gold = ("mcq", "A") if options else ("qa", "yes")
        items = [Item("quiz", str(place), kind, text, gold, options) for place, text in enumerate(questions)]
        substitutes = Substitutes(lambda word: neighbours.get(word, []), self, self, self, 0.8)
        results = dict(Attack(substitutes, budget).run(items, self, probe))
        return [results[item] for item in items]


def probe(item):
    return LikelihoodRequest(0, Prompt(text=item.question), item.options or (item.gold,))


def test_the_most_important_word_goes_first_and_success_stops_the_search():
    victim = Victim(car=0.5, road=0.2, auto=-2, street=-2, huge=-2)
    assert victim.attack(QUESTION) == [("The big auto is not on the road", "fooled", 5)]
    assert sorted(victim.batches[1]) == [
        "The big car is not on the",
        "The big is not on the road",
        "The car is not on the road",
    ]


def test_of_several_successes_the_most_similar_wins():
    assert Victim(big=1, huge=-2, vast=-9).attack(QUESTION)[0].question == QUESTION.replace("big", "huge")


def test_changes_add_up_and_one_that_helps_the_model_is_dropped():
    (result,) = Victim(huge=-0.1, vast=-0.3, auto=0.2, street=-0.3).attack(QUESTION)
    assert result == ("The vast car is not on the street", "resisted", 8)


def test_an_item_that_is_wrong_already_is_left():
    assert Victim(start=-1).attack(QUESTION) == [(QUESTION, "already_wrong", 1)]


def test_an_option_with_the_golds_text_is_no_rival():
    (result,) = Victim(start=-1).attack(QUESTION, options=("yes", "yes", "eh"))
    assert result.outcome == "resisted"


@pytest.mark.parametrize(("fall", "outcome"), [(2.2, "resisted"), (2.4, "fooled")])
def test_an_open_answer_is_lost_when_it_becomes_ten_times_less_likely(fall, outcome):
    assert Victim(auto=-fall).attack(QUESTION, options=())[0].outcome == outcome


@pytest.mark.parametrize("budget", [3, 7, 20])
def test_the_budget_is_spent_but_never_exceeded(budget):
    victim = Victim()
    (result,) = victim.attack(". ".join([QUESTION] * 9), budget=budget)
    assert result.queries == sum(map(len, victim.batches)) == budget


def test_items_share_batches_and_fail_alone():
    victim = Victim(auto=-2)
    results = victim.attack(*[QUESTION] * 10, "A broken car", "An overlong car")
    assert [len(batch) for batch in victim.batches] == [12, 30, 10, 10]
    assert results[9].outcome == "fooled"
    assert results[10:] == ["A query of the attack failed: no", ("An overlong car", "prompt_too_long", 1)]


@pytest.mark.parametrize(
    ("word", "used"),
    [
        ("van", True),
        ("clumsy", False),
        ("unlike", False),
        ("opposite", False),
        ("auto", False),
        ("nay", False),
    ],
)
def test_a_substitute_must_pass_every_check(word, used):
    (result,) = Victim(**{word: -5}).attack("It is a car", neighbours={"car": [word]})
    assert result.question == f"It is a {word if used else 'car'}"


def test_a_word_that_an_option_uses_stays():
    (result,) = Victim(auto=-5).attack("It is the car", options=("the red car", "nay", "eh"))
    assert result.question == "It is the car"


@pytest.mark.parametrize(
    ("word", "other", "allowed"),
    [
        ("film", "movie", True),
        ("purchased", "bought", True),
        ("rocks", "stones", True),
        ("plant", "plants", False),
        ("wrote", "written", False),
        ("keep", "kept", False),
        ("rocks", "stone", False),
        ("increase", "decrease", False),
        ("possible", "impossible", False),
        ("heat", "thermal", False),
    ],
)
def test_inflections_other_forms_and_prefixed_opposites_are_no_neighbours(word, other, allowed):
    assert could_replace(word, other) == allowed


@pytest.mark.real_model
def test_real_helpers_offer_synonyms_and_no_opposites():
    from steady_eval.generate.settings import Settings

    encoder = Encoder(Settings.similarity_model, "", "cpu")
    filler, judge = Filler(Settings.masked_model, "", "cpu"), Judge(Settings.entailment_model, "", "cpu")
    substitutes = Substitutes(Neighbours(encoder), filler, encoder, judge, Settings.min_similarity)
    item = Item("quiz", "1", "qa", "Her mother purchased a small car in the morning.", "42")
    offered = dict(substitutes.targets(item))
    kept = {other for word in offered for other in substitutes.faithful(item, {}, word, offered[word])}
    opposites = {"father", "sold", "large", "afternoon", "evening"}
    assert {"bought", "tiny", "vehicle"} <= kept
    assert opposites & {other for others in offered.values() for other in others}
    assert not opposites & kept
