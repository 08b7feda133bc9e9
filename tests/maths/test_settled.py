"""What SQL decides without a worker."""

import random
from fractions import Fraction

from support.maths import pairs_catalog


def settled(pairs):
    rows = pairs_catalog(pairs).records("select a, b, verdict from math_settled")
    found = {(row["a"], row["b"]): row["verdict"] for row in rows}
    return [found[tuple(sorted(pair))] for pair in pairs]


def test_text_and_exact_numbers():
    huge = "1234567890" * 9
    cases = {
        (r"\left( x + \dfrac{1}{2} \right)", r"(x+\frac{1}{2})"): "equal",
        ("1,000", "1000.00"): "equal",
        ("10{,}000", r"\$10,\!000"): "equal",
        ("007", "7"): "equal",
        ("-0", "0.0"): "equal",
        (".5", r"\frac{2}{4}"): "equal",
        ("−3/4", "-0.75"): "equal",
        (huge, huge + ".0"): "equal",
        (huge + "1", huge + "2"): "different",
        ("9007199254740993", "9007199254740992"): "different",
        ("0.3333333333333333", "1/3"): "different",
        ("5", "500"): "different",
        ("5", "-5"): "different",
        ("0", "0." + "0" * 60 + "1"): "different",
        ("2 1/2", "21/2"): None,
        ("1,2", "12"): None,
        ("1/0", "2/0"): None,
        (huge + "/3", huge + "/7"): None,
    }
    assert settled(cases) == list(cases.values())


def test_numbers_agree_with_fractions():
    rng = random.Random(0)
    forms = ["{}/{}", "-{}/{}", "{}.{}", "0{}.{}0", "{}{}"]
    texts = [rng.choice(forms).format(rng.randrange(11), rng.randrange(1, 11)) for _ in range(120)]
    pairs = sorted({(a, b) for a in texts for b in texts if a < b})
    assert settled(pairs) == ["equal" if Fraction(a) == Fraction(b) else "different" for a, b in pairs]
