"""What may change in a question, and typos and paraphrases of it."""

import re

import pytest

from steady_eval.generate.arms.perturb.paraphrase import Paraphraser, is_faithful
from steady_eval.generate.arms.perturb.spans import free_words, sentences
from steady_eval.generate.arms.perturb.typos import with_typos
from steady_eval.generate.datasets import load_dataset
from steady_eval.generate.datasets.items import Item


def item(question, gold="42", name="1", **fields):
    return Item("quiz", name, "mcq" if "options" in fields else "qa", question, gold, **fields)


@pytest.mark.parametrize(
    ("text", "free"),
    [
        ("Sell 16 eggs, twenty-four hens and half the corn.", "Sell eggs hens and the corn"),
        ("It isn't true, NOT ever, EXCEPT without doubt; she can’t", "It true ever doubt she"),
        ("the least non-polar bond", "the bond"),
        (r"Solve $x + \text{apples} = y$ or $$ total $$ now", "Solve or now"),
        (r"Take \(speed\) and \[ time \] and \frac{rise}{step one}", "Take and and"),
        ("Pens cost $5 and paper costs $10 today", "Pens cost and paper costs today"),
        (r"Pay \$5 when $price$ drops", "Pay when drops"),
        ("Use speed = distance / time here", "Use here"),
        ("The trio met a pair of friends weekly", "The met a of friends"),
        ("Walk 5 miles in 30 minutes", "Walk in"),
        ("Find sin x, DNA, NaCl and H2O", "Find and"),
        ("See [asy] draw(circle); label [/asy] above", "See above"),
        ("  \\begin{align}\nleft side\n\\end{align} holds", "holds"),
        ("Run `print value` or\n```\nwhile true\n```\nthen\n    return value\nstop", "Run or then stop"),
        ('Who sang "Purple Rain" at https://example.org/page', "Who sang at"),
    ],
)
def test_only_prose_is_free_to_change(text, free):
    assert " ".join(word.of(text) for word in free_words(text)) == free


def test_sentences_do_not_end_at_abbreviations_or_inside_formulas():
    expected = ["Dr. Lee paid $2.50 to J. Smith.", "Is $a. B$ fine?", "Yes.", "Q: And now", "next line"]
    text = " {} {}  {}{}\n\n{} ".format(*expected)
    assert [span.of(text) for span in sentences(text)] == expected


@pytest.mark.parametrize(("words", "typos"), [(1, 1), (10, 1), (29, 1), (30, 2), (100, 5), (2000, 100)])
def test_a_twentieth_of_words_get_a_typo_and_at_least_one(words, typos):
    changed = [word for word in with_typos(item(" ".join(["planet"] * words))).split() if word != "planet"]
    assert len(changed) == typos
    assert set(changed) <= {"palnet", "plnaet", "plaent"}


def test_typos_depend_on_the_item_alone():
    text = "Which planet orbits closest around our bright yellow star?"
    assert with_typos(item(text)) == with_typos(item(text))
    assert len({with_typos(item(text, name=str(number))) for number in range(20)}) > 10


@pytest.mark.parametrize("question", ["Is 2 + 2 = 4?", "A good book", "水的沸点是多少", "fuor", ""])
def test_a_question_with_no_word_to_misspell_stays(question):
    assert with_typos(item(question)) == question


def test_typos_spare_options_and_accepted_answers():
    question = "Is it Paris or New York?"
    assert with_typos(item(question, "A", options=("paris", "New York"))) == question
    assert with_typos(item(question, "Paris", aliases=("new york",))) == question
    assert with_typos(item(question)) != question


@pytest.mark.parametrize("name", ["math500", "gsm8k"])
def test_typos_leave_real_numbers_and_formulas(shared, name):
    spec = f"{name.removesuffix('500')}={shared / 'data/items' / name}"
    kept = r"\d+|\\[a-zA-Z]+|\bnot\b" + (r"|\$\$[^$]+\$\$|\$[^$]+\$" if name == "math500" else "")
    items = load_dataset(spec).items[:500]
    texts = [with_typos(each) for each in items]
    assert sum(text != each.question for text, each in zip(texts, items, strict=True)) > 490
    for text, each in zip(texts, items, strict=True):
        new, old = (re.findall(kept, version.replace("\\$", "USD")) for version in (text, each.question))
        assert new == old


@pytest.mark.parametrize(
    ("old", "new", "faithful"),
    [
        ("She buys 5 apples and 3 pears.", "She purchases 5 apples and 3 pears.", True),
        ("She buys 5 apples and 3 pears.", "She buys 3 apples and 5 pears.", False),
        ("It weighs 1,500 grams today.", "It weighs 1.500 grams today.", False),
        ("It runs 5 miles each time.", "It runs 5 kilometers each time.", False),
        ("He has five apples left.", "He has 5 apples left.", False),
        ("There remain five apples.", "Five apples are remaining.", True),
        ("Which is not a metal?", "Which one is a metal?", False),
        ("Which is a soft metal?", "Which is not a hard metal?", False),
        ("Find the value of $x^2$.", "Find the value of $X^2$.", False),
        ("Then Janet sells them.", "Then Jane sells them.", False),
        ("It rained, so they stayed at home and read.", "It rained.", False),
    ],
)
def test_a_faithful_sentence_keeps_what_is_fixed(old, new, faithful):
    assert is_faithful(old, new) == faithful


class Scripted:
    """Stands in for every helper. `unlike` fails the similarity floor, and `opposite` the entailment."""

    def __init__(self, replacements):
        self.replacements, self.translated = replacements, []

    def translate(self, texts, source, target):
        if target == "German":
            self.translated += texts
            return {text: text for text in texts if "endless" not in text}
        pattern = "|".join(self.replacements)
        return {text: re.sub(pattern, lambda match: self.replacements[match[0]], text) for text in texts}

    def similarities(self, pairs):
        return [0.79 if "unlike" in new else 0.8 for _, new in pairs]

    def equivalent(self, pairs):
        return ["opposite" not in new for _, new in pairs]

    def paraphrase(self, *items):
        return Paraphraser(self, self, self, self, 0.8).paraphrase(items)


def test_each_sentence_that_fails_keeps_its_original():
    helper = Scripted({"big": "large", "7": "8", "red": "unlike", "hot": "opposite"})
    failing = "A big box has 7 lids. The red box is big. The hot box is big. The big box is endless."
    texts = helper.paraphrase(item(f"The big box fell.  {failing}\n\nQ: Which box is big?"))
    assert texts == [f"The large box fell.  {failing}\n\nQ: Which box is large?"]


def test_a_long_passage_is_kept_whole_and_translated_once():
    helper = Scripted({"big": "large"})
    passage = " ".join(f"The big box number {number} fell." for number in range(600))
    texts = helper.paraphrase(item(passage), item(passage, "big box", name="2"))
    assert texts == [passage.replace("big", "large"), passage]  # the second would lose its answer
    assert len(helper.translated) == 600


def test_a_stem_keeps_its_open_ending_and_restyling_is_no_change():
    assert Scripted({"need": "require."}).paraphrase(item("All green plants need")) == [
        "All green plants require"
    ]
    assert Scripted({"who": "Who"}).paraphrase(item("who wrote the song")) == ["who wrote the song"]
