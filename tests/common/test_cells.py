import pytest

from steady_eval.common.labels import option_letter, strip_labels
from steady_eval.common.tables import as_list, as_text, option_cells


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (None, None),
        (float("nan"), None),
        ("NA", "NA"),
        ("", ""),
        (7, "7"),
        (0.5, "0.5"),
        (True, "true"),
        (["é"], '["é"]'),
    ],
)
def test_as_text(value, text):
    assert as_text(value) == text


@pytest.mark.parametrize(
    ("value", "texts"),
    [
        ([1, None, "a"], ["1", "", "a"]),
        ("[1.10, 007]", ["1.10", "007"]),
        ("['a' 'b'\n 'c']", ["a", "b", "c"]),
        ("[Rome, New York, None]", ["Rome", "New York", "None"]),
        ("['None', None]", ["None", ""]),
        (r'["\frac{1}{2}", "2 \times 3", "\pi"]', [r"\frac{1}{2}", r"2 \times 3", r"\pi"]),
        (r'["\tau", "\nabla f", "A \rightarrow B"]', [r"\tau", r"\nabla f", r"A \rightarrow B"]),
        ("[1,000, 2,500.5, $3,000]", ["1,000", "2,500.5", "$3,000"]),
        ("[100,200,300]", ["100", "200", "300"]),
        ("[1,000,2,000]", None),
        ("[-0.1 -2.  -inf\n 1e-05]", ["-0.1", "-2.", "-inf", "1e-05"]),
        ("[np.str_('a)'), np.int64(3), 'np.f(x)']", ["a)", "3", "np.f(x)"]),
        ("('a', 'b')", ["a", "b"]),
        ("(1, 2)", None),
        ("[]", []),
        ("Rome, Paris", None),
        ("[1] and [2]", None),
        ('["open]', None),
        ("[[1], [2]]", None),
        (7, None),
    ],
)
def test_as_list(value, texts):
    assert as_list(value) == texts


@pytest.mark.parametrize(
    "record",
    [
        {"options": ["x", "y"]},
        {"choices": '["x", "y"]'},
        {"options": {"B": "y", "A": "x"}},
        {"options": "{'A': 'x', 'B': 'y'}"},
        {"choices": {"text": ["x", "y"], "label": ["A", "B"]}},
        {"choices": [{"text": "x"}, {"text": "y"}]},
        {"b": "y", "a": "x", "c": " ", "d": None, "q": "other"},
        {"option_a": "x", "option_b": "y"},
        {"choice1": "x", "choice2": "y"},
        {"ending0": "x", "ending1": "y"},
    ],
)
def test_option_layouts(record):
    assert option_cells(record) == ["x", "y"]


def test_option_columns_sort_as_numbers_and_keep_inner_blanks():
    assert option_cells({f"choice_{n}": n for n in (10, *range(1, 10))}) == [str(n) for n in range(1, 11)]
    assert option_cells({"a": "x", "b": "", "c": "z"}) == ["x", "", "z"]
    assert option_cells({"q": "question", "a": "answer"}) is None


def test_option_letter():
    assert {option_letter(text) for text in ("B", "b", "(B)", "B.", " b) ", "[B]", "B:")} == {"B"}
    assert {option_letter(text) for text in ("", "AB", "2", "B. Madrid", "(B", "ı", "é")} == {None}


@pytest.mark.parametrize("labelled", ["({}){}", "({}) {}", "{}. {}", "{}) {}", "{}: {}", "{}.{}"])
def test_labels_are_stripped_when_every_option_has_its_own(labelled):
    texts = ["Rome", "E. coli", "-5"]
    assert strip_labels([labelled.format(*pair) for pair in zip("ABC", texts, strict=True)]) == texts


@pytest.mark.parametrize(
    "options",
    [
        ["A. Lincoln", "G. Washington"],
        ["A cat", "B cells"],
        ["A.D. 100", "B.C. 100"],
        ["(A)", "(B)"],
        ["(a) only", "both"],
    ],
)
def test_what_only_looks_like_a_label_stays(options):
    assert strip_labels(options) == options
