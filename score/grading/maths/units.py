"""Tells words from formulas, and takes units off quantities."""

from __future__ import annotations

import re
import string

from .notation import BRACED

_SPELLINGS = {
    "°": "degree deg",
    "%": "percent pct",
    "rad": "radian",
    "mm": "millimeter millimetre",
    "cm": "centimeter centimetre",
    "m": "meter metre",
    "km": "kilometer kilometre",
    "in": "inch inche",
    "ft": "foot feet",
    "yd": "yard",
    "mi": "mile",
    "mg": "milligram",
    "g": "gram gm",
    "kg": "kilogram",
    "oz": "ounce",
    "lb": "pound",
    "ton": "tonne",
    "ml": "milliliter millilitre",
    "l": "liter litre",
    "gal": "gallon",
    "ms": "millisecond",
    "s": "second",
    "min": "minute",
    "h": "hour hr",
    "day": "",
    "week": "",
    "month": "",
    "year": "yr",
    "dollar": "usd",
    "euro": "eur",
    "cent": "",
    "mi h": "mph",
    "km h": "kph kmh",
    "am": "",
    "pm": "",
    "c": "celsius",
    "f": "fahrenheit",
    **dict.fromkeys(["north", "south", "east", "west", "left", "right", "up", "down"], ""),
    **dict.fromkeys(["clockwise", "counterclockwise", "increase", "decrease", "profit", "loss"], ""),
}
_UNITS = {spelling: unit for unit, others in _SPELLINGS.items() for spelling in (unit, *others.split())}
_POWERS = {"square": "2", "sq": "2", "cubic": "3", "cu": "3", "2": "2", "3": "3"}
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "lakh": 10**5,
    "million": 10**6,
    "crore": 10**7,
    "billion": 10**9,
    "trillion": 10**12,
}
# Words that change what the number before them claims.
_NOT_UNITS = re.compile(
    r"\b(?:or|and|not|no|is|are|if|but|when|than|less|greater|least|most|plus|minus"
    r"|(?:more|fewer)(?! [a-z])|below|negative|over|mod|modulo|wrong|incorrect"
    r"|times .+|divided|squared|cubed|factorial|root|power|repeating|recurring|base|half|halves"
    r"|^for|where|maybe|(?:third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|hundredth|thousandth)s?)\b"
)
# Letters that, so written, are likelier to be variables.
_VARIABLES = re.compile(r" ?\\text\{ ?[abjknp-rt-z] ?\}|m[gs]")
_SUFFIX = re.compile(
    r"(?P<value>.*?[^\s,])"
    r"(?P<unit>(?: ?(?:\\text\{[a-zA-Z .'/^23°%-]*\}|[°%])| [a-zA-Z]{2}[a-zA-Z.']*|(?<=\d)[a-z]{2,}| [ap]\.m)"
    r"(?:\\text\{[^{}]*\}|\\cdot(?= ?\\text)|\^\{?[23]\}?|[a-zA-Z .'/])*)"
)


def unwrap_text(text: str) -> str:
    return re.sub(r"\s+", " ", re.sub(rf"\\text{BRACED}", r" \1 ", text)).strip()


def has_word(text: str) -> bool:
    """Whether some run of letters is a word, and not a product such as `abc` or `xy`."""
    runs = re.findall(r"(?<![\\a-zA-Z])[a-zA-Z]{2,}", text)
    return any(map(_is_word, runs)) or bool(re.search(r"(?![\u0370-\u03ff])[^\W\x00-\x7f]", text))


def _is_word(letters: str) -> bool:
    lower = letters.lower()
    if len(lower) == 2:
        return lower in ("no", "is", "of", "or", "if", "to")
    if letters.isupper():
        return True
    is_product = "".join(sorted(lower)) in string.ascii_lowercase or re.fullmatch("[a-dk]+[xyz]{2,}", lower)
    return bool(re.search("[aeiouy]", lower)) and not is_product


def split_unit(text: str) -> tuple[str, str | None, frozenset[str]]:
    """A quantity's formula, its unit, and any other words for what it counts, as in `18 ways`."""
    text = re.sub(r"^(\d+) ?\^?\{?(?:\\text\{)?(?:st|nd|rd|th)\b\}*", r"\1", text)
    match = _SUFFIX.fullmatch(text)
    if not match or has_word(value := match["value"]) or not re.search(r"\d|\\pi", value):
        return text, None, frozenset()
    written = re.sub(r"\.| (?:that|the|which|who|can|was|were) .*", "", unwrap_text(match["unit"]).lower())
    # In "5 apples in all", only the words before the preposition can be a unit.
    words = re.findall(r"[a-z']+|[°%23]", re.sub(r" (?:in|of|at|for|on|to) [a-z].*", "", written))
    if not words or _NOT_UNITS.search(written) or re.search(r"[-+/^_=(]$|\\(?!pi$)[a-z]+$", value):
        return text, None, frozenset()
    if _VARIABLES.fullmatch(match["unit"]):
        return text, None, frozenset()
    if words[0] == "°" and re.search(r"\\(?:sin|cos|tan|cot|sec|csc)", value):
        return text, None, frozenset()
    units = [unit for word in words if (unit := _UNITS.get(word) or _UNITS.get(word.removesuffix("s")))]
    is_marked = "\\text" in match["unit"] or words[0] in ("°", "%")
    if not (is_marked or units or (match["unit"].startswith(" ") and has_word(written))):
        return text, None, frozenset()
    for word in words:
        if scale := _SCALES.get(word.removesuffix("s")):
            value = rf"({value})\cdot {scale}"
    powers = [_POWERS[word] for word in words if word in _POWERS]
    if units:
        return value, " ".join(units + powers), frozenset()
    return value, None, frozenset(word.removesuffix("s") for word in words)
