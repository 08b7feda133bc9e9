"""MATH, MATH-500, GSM8K and AIME."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..benchmark import Benchmark, Question, Row, mentions, slug

SUBJECTS = (
    "algebra",
    "counting_and_probability",
    "geometry",
    "intermediate_algebra",
    "number_theory",
    "prealgebra",
    "precalculus",
)

# A box and its brace; a box round one token, as in `\boxed 2`; an escape; a brace.
_TOKEN = re.compile(
    r"(?P<box>\\(?:boxed|fbox)\s*\{)|\\boxed\s+(?P<bare>[^\s${}]+)(?=\s*\$)|\\.|[{}]", re.DOTALL
)


def boxes(solution: str) -> list[str]:
    """What each complete, non-empty box holds, in the order in which they close."""
    found: list[str] = []
    opened: list[re.Match[str]] = []
    for token in _TOKEN.finditer(solution):
        if token["bare"]:
            found.append(token["bare"])
        elif token["box"] or token[0] == "{":
            opened.append(token)
        elif token[0] == "}" and opened and (start := opened.pop())["box"]:
            found.append(solution[start.end() : token.start()].strip())
    return [content for content in found if content]


def after_hashes(solution: str) -> str | None:
    """The number that a GSM8K solution ends with: `1234` for `#### 1,234`."""
    _, hashes, answer = solution.rpartition("####")
    return re.sub(r"(?<=\d),(?=\d{3})", "", answer.strip()) or None if hashes else None


def _read_math(row: Row) -> Iterator[Question]:
    problem = row.text("problem")
    boxed = boxes(row.optional("solution") or "")
    gold = boxed[-1] if boxed else row.optional("answer")
    if gold is None:
        raise row.error("expected a solution with its answer in \\boxed{}, or an answer. Add one.")
    subject = row.optional("type", "subject") or next((n for n in row.origin[::-1] if n in SUBJECTS), None)
    if len(set(boxed)) > 1 and "separated by comma" in problem and "," not in gold:
        gold = ", ".join(dict.fromkeys(boxed))  # the solution boxes each of the values asked for
    yield Question(problem, gold, category=slug(subject) if subject else None)


MATH = Benchmark(
    "math",
    "math",
    hub=tuple(("EleutherAI/hendrycks_math", subject) for subject in SUBJECTS),
    columns=("problem", "solution", "answer", "type", "subject"),
    read=_read_math,
    dev_split="train",
    subsets=SUBJECTS,
    ids_restart=True,
)

MATH500 = Benchmark("math500", "math", (("HuggingFaceH4/MATH-500", None),), MATH.columns, _read_math)


def _read_gsm8k(row: Row) -> Iterator[Question]:
    gold = after_hashes(row.text("answer"))
    if gold is None:
        raise row.error("expected an answer that ends with #### and a number. Add it.")
    yield Question(row.text("question"), gold)


GSM8K = Benchmark(
    "gsm8k",
    "math",
    hub=(("openai/gsm8k", "main"),),
    columns=("question", "answer"),
    read=_read_gsm8k,
    dev_split="train",
    choose_files=lambda paths: [
        path for path in paths if not mentions("/".join(path.parts[-2:]), "socratic")
    ],
)


def _read_aime(row: Row) -> Iterator[Question]:
    yield Question(row.text("problem"), re.sub(r"^0+(?=\d)", "", row.text("answer").strip()))


AIME = tuple(
    Benchmark(name, "math", ((repository, None),), ("problem", "answer"), _read_aime, test_split=split)
    for name, repository, split in (
        ("aime2024", "Maxwell-Jia/AIME_2024", "train"),
        ("aime2025", "math-ai/aime25", "test"),
    )
)
