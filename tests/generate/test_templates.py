import json

import pytest

from steady_eval.common.errors import InputError
from steady_eval.generate.datasets.items import Dataset, Item
from steady_eval.generate.prompts.template_files import choose_templates, read_templates
from steady_eval.generate.prompts.templates import Template
from steady_eval.generate.run.plan import make_plan
from steady_eval.generate.settings import Settings

QUESTION = "Is {x} in {options} or {{0}}, \\boxed{ ?"
ITEMS = {
    "mcq": Item("mcq", "1", "mcq", QUESTION, "A", options=("{letter}", "}", "no")),
    "math": Item("math", "1", "math", QUESTION, "2"),
    "qa": Item("qa", "1", "qa", QUESTION, "yes"),
}
DATASETS = [Dataset(kind, kind, (item,), "test") for kind, item in ITEMS.items()]


def written(path, document):
    path.write_text(json.dumps(document))
    return str(path)


@pytest.mark.parametrize(
    ("kind", "phrases"),
    [
        ("mcq", ["A. {letter}\nB. }\nC. no", "A, B or C", '"The answer is']),
        ("math", ["\\boxed{}"]),
        ("qa", []),
    ],
)
def test_ten_different_instructions_ask_for_the_same_thing(kind, phrases):
    templates, item = choose_templates([], DATASETS, pytest.fail)[kind], ITEMS[kind]
    prompts = {template.render(item, item.options) for template in templates.variants}
    assert len(prompts) == 10
    assert all(phrase in prompt for prompt in prompts for phrase in [QUESTION, *phrases])
    assert templates.order == templates.seed == templates.variants[0]


def test_every_label_style():
    template = Template("{question}{options}", " {letter}{lower_case_letter}{numeral}{roman_numeral}{option}")
    labels = template.render(ITEMS["mcq"], (".",) * 19).split()[-19:]
    assert [labels[place] for place in (0, 3, 9, 18)] == ["Aa1I.", "Dd4IV.", "Jj10X.", "Ss19XIX."]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (["{question} \\boxed{}"], r"instruction 0: \{\} is not one of"),
        (["{question}", "{question} {answer}"], r"instruction 1: \{answer\} is not one of"),
        (["{question} \boxed{{}}"], r"instruction 0: the \\b of \\boxed was read as a control character"),
        (["{question.upper}"], "is not one of"),
        (["{question:>999}"], "is not one of"),
        (["{question} }"], "brace has no partner"),
        (["Solve it."], r"lacks \{question\}"),
        (["{question} {letters}"], "does not show"),
        (["{question}", "{question}"], "0 and 1 are the same"),
        (["{question}", "{question} {options}"], "some do not"),
        ([{"prompt": "{question}{options}", "options_format": "{letter}"}], r"lacks \{option\}"),
        ([{"prompt": "{question}", "option_format": ""}], "expected text"),
        ([7], "expected text"),
        ([], "one or more"),
        ({"mcq": ["{question}"]}, "mcq need"),
        ({"prompts": ["{question}"]}, "expected a list"),
    ],
)
def test_bad_instructions_are_placed(tmp_path, document, message):
    written(tmp_path / "mine.json", document)
    with pytest.raises(InputError, match=f"mine.json.*{message}"):
        read_templates(tmp_path / "mine.json")


def test_files_go_to_the_datasets_that_they_fit_or_name(tmp_path):
    (tmp_path / "a.toml").write_text("math = ['M {question} \\boxed{{}}']\nqa = ['Q {question}']")
    named, warnings = written(tmp_path / "b.json", ["B {question}"]), []
    chosen = choose_templates([str(tmp_path / "a.toml"), f"qa={named}"], DATASETS, warnings.append)
    assert [chosen[kind].seed.prompt for kind in ("math", "qa")] == [
        "M {question} \\boxed{{}}",
        "B {question}",
    ]
    assert warnings == ["No --prompts file is for mcq, so it gets the built-in instructions."]


@pytest.mark.parametrize(
    ("specs", "message"),
    [
        (["{0}", "{0}"], "Both .* fit math"),
        (["mcq={0}"], "is for math or qa questions, but mcq is mcq"),
        (["other={0}"], "no dataset is named other"),
        (["qa={0}", "qa={0}"], "names qa twice"),
        (["qa={0}", "math={0}", "{0}"], "no dataset would use"),
    ],
)
def test_a_file_is_never_dropped_or_guessed_at(tmp_path, specs, message):
    path = written(tmp_path / "mine.json", ["{question}"])
    with pytest.raises(InputError, match=message):
        choose_templates([spec.format(path) for spec in specs], DATASETS, pytest.fail)


def logged_item(doc, kind):
    """The item before any swap."""
    options = list(doc.get("options", ()))
    gold = doc.get("original_answer_index", 0)
    if "always_same_option" in doc:
        options[gold], options[doc["answer_index"]] = options[doc["answer_index"]], options[gold]
    return Item("set", "1", kind, doc["question"], "ABCDEFGHIJ"[gold], (*options,), (), doc.get("category"))


@pytest.mark.parametrize(
    ("folder", "task", "kind"),
    [("mmlu_pro", "mmlu_pro", "mcq"), ("agi_eval", "agieval", "mcq"), ("math", "robustness_math", "math")],
)
def test_lm_eval_files_render_what_lm_eval_logged(shared, folder, task, kind):
    spec = str(shared / "data/score_prompts" / folder / "prompt_templates.json")
    widest = Item("set", "1", kind, "?", "A", tuple("0123456789") if kind == "mcq" else ())
    (part,) = make_plan([Dataset("set", kind, (widest,), "test")], Settings(), [spec], pytest.fail).parts
    conditions = {(condition.arm, condition.variant): condition for condition in part.conditions}
    compared = set()
    for path in (shared / "data/archives/lm_eval_score/replay").rglob(f"samples_*{task}*.jsonl"):
        for line in path.read_bytes().splitlines():
            record = json.loads(line)
            doc, name = record["doc"], ("seed", "default")
            if "prompt_id" in doc:
                name = ("prompt", str(doc["prompt_id"]))
            elif "always_same_option" in doc:
                name = ("order", "ABCDEFGHIJ"[doc["answer_index"]])
            (turn,) = conditions[name].ask(logged_item(doc, kind), 1).request.prompt.messages
            assert turn.content == record["arguments"]["gen_args_0"]["arg_0"]
            compared.add(name)
    assert len(compared) >= (15 if kind == "mcq" else 11)
