"""The perturbation arms in a run: rows, the manifest, resuming, shards and reuse."""

import json
import shutil

import pytest

from steady_eval.common.errors import InputError
from steady_eval.engines.base import Likelihoods
from steady_eval.generate.arms.perturb.helpers import Encoder, Helper, Judge, Translator
from steady_eval.generate.arms.perturb.paraphrase import Paraphraser
from steady_eval.generate.datasets.items import Item
from steady_eval.generate.settings import Settings
from support.instant_engine import InstantEngine, rendered
from support.runs import expected_keys, manifest_of, records_in, rows_of
from support.tiny_helpers import tiny_bert, tiny_marian
from support.tiny_model import tiny_model

pytestmark = pytest.mark.filterwarnings("ignore:Recommended. pip install sacremoses")

ARMS = "clean,typos,paraphrase,adversarial"
TAUGHT, GERMAN, RETOLD = (
    "Which big car is on the road?",
    "Welches Auto steht da?",
    "Which huge car is on the street?",
)
QUESTIONS = [TAUGHT, "Did the car not begin with 4 wheels?", "2 + 2 = ?"]


class Gullible(InstantEngine):
    """Prefers the first continuation, unless the prompt says `vehicle`."""

    def score(self, request):
        prompt = rendered(request.prompt)
        if self.fails and self.fails(prompt):
            return Likelihoods(request.id, None, "error", error="out of luck")
        logprobs = (-9.0 if "vehicle" in prompt else -1.0, *[-3.0] * (len(request.continuations) - 1))
        return Likelihoods(request.id, logprobs, prompt_text=prompt)


@pytest.fixture(scope="module")
def helpers(tmp_path_factory):
    root = tmp_path_factory.mktemp("helpers")
    return {
        "translators": [
            tiny_marian(root / "en-de", {TAUGHT: GERMAN}),
            tiny_marian(root / "de-en", {GERMAN: RETOLD}),
        ],
        "similarity_model": tiny_bert(root / "encoder", "encoder"),
        "entailment_model": tiny_bert(root / "judge", "entailment"),
        "masked_model": tiny_bert(root / "filler", "masked"),
    }


@pytest.fixture(scope="module", autouse=True)
def helpers_read_from_disk_once():
    """Each helper still loads and frees its model, but takes it from memory after the first time."""
    read, models = Helper._loaded.func, {}

    def remembered(helper):
        if helper.snapshot.revision:  # a real model, too large to keep
            return read(helper)
        key = type(helper), helper.snapshot, helper._device
        if key not in models:
            models[key] = read(helper)
        return models[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Helper._loaded, "func", remembered)
        yield


def write(path, texts=QUESTIONS, kind="mcq"):
    fields = {"options": ["yes", "nay"], "answer": "A"} if kind == "mcq" else {"answer": "17"}
    path.write_text(
        "".join(
            json.dumps({"id": f"q{n}", "question": text, **fields}) + "\n" for n, text in enumerate(texts)
        )
    )
    return path


@pytest.fixture
def questions(tmp_path):
    return write(tmp_path / "quiz.jsonl")


@pytest.fixture
def perturb(run, helpers):
    return lambda engine=None, **options: run(engine or Gullible(), **{"arms": ARMS, **helpers, **options})


def texts_of(run):
    return {(key[2], key[1]): row["question"] for key, row in rows_of(run).items() if key[2] != "clean"}


def forbid_loading(monkeypatch):
    monkeypatch.setattr(Helper, "_loaded", property(lambda helper: pytest.fail("A helper was loaded.")))


@pytest.mark.parametrize("kind", ["mcq", "math", "qa"])
def test_each_arm_is_the_clean_request_on_its_own_question(perturb, out, tmp_path, kind):
    summary = perturb(datasets=write(tmp_path / "quiz.jsonl", kind=kind), kind=kind)
    rows, texts = rows_of(out), texts_of(out)
    assert set(rows) == expected_keys(out)
    assert {key[3:] for key in rows} == {("default", 0)}
    assert texts["paraphrase", "q0"] == RETOLD
    assert texts["adversarial", "q1"] == "Did the vehicle not begin with 4 wheels?"
    assert texts["typos", "q0"] != TAUGHT
    prompts = {each["prompt_id"]: each["text"] for each in records_in(out / "prompts")}
    for (arm, item), text in texts.items():
        row, clean = (rows["quiz", item, name, "default", 0] for name in (arm, "clean"))
        assert prompts[row["prompt_id"]] == prompts[clean["prompt_id"]].replace(QUESTIONS[int(item[1])], text)
        assert set(row) == {*clean, "question"}
    assert sorted(warning.partition(" questions could not")[0] for warning in summary.warnings) == [
        "quiz, adversarial arm: 1 of 3",
        "quiz, paraphrase arm: 2 of 3",
        "quiz, typos arm: 1 of 3",
    ]


@pytest.mark.parametrize(
    ("kind", "opening", "answer"), [("math", "The answer is \\boxed{", "17}"), ("qa", "", "17")]
)
def test_the_attack_scores_an_open_answer_alone(perturb, tmp_path, kind, opening, answer):
    engine = Gullible()
    perturb(engine, arms="adversarial", datasets=write(tmp_path / "quiz.jsonl", kind=kind), kind=kind)
    assert (engine.asked[0].prompt.text, engine.asked[0].continuations) == (opening, (answer,))


def test_the_manifest_binds_settings_and_helpers_and_holds_no_path(perturb, out, helpers, tmp_path):
    perturb()
    settings = {each["arm"]: each["settings"].get("perturbation") for each in manifest_of(out)["conditions"]}
    assert settings["paraphrase"]["helpers"]["to_english"]["model"] == "de-en"
    assert settings["adversarial"]["query_budget"] == 200
    assert str(helpers["masked_model"].parent) not in (out / "manifest.json").read_text()
    with pytest.raises(InputError, match="other settings"):
        perturb(query_budget=50)
    with pytest.raises(InputError, match="other settings"):
        perturb(translators=[tiny_marian(tmp_path / "en-de"), helpers["translators"][1]])


def test_resuming_takes_stored_texts_and_loads_no_helper(perturb, out, monkeypatch):
    perturb()
    before, stored = texts_of(out), records_in(out / "perturbations")
    shutil.rmtree(out / "generations")
    forbid_loading(monkeypatch)
    perturb()
    assert texts_of(out) == before
    assert records_in(out / "perturbations") == stored


def test_shards_and_a_growing_limit_make_each_text_once(perturb, out, tmp_path):
    perturb(out=tmp_path / "whole")
    perturb(limit=1)
    for shard in ("0/2", "1/2"):
        perturb(shard=shard)
    assert texts_of(out) == texts_of(tmp_path / "whole")
    assert len(records_in(out / "perturbations")) == 9


def test_a_failed_attack_stores_nothing_and_is_retried(perturb, out):
    summary = perturb(Gullible(fails=lambda prompt: "wheels" in prompt), arms="adversarial")
    assert (summary.failed, len(records_in(out / "perturbations"))) == (1, 2)
    assert perturb(arms="adversarial").written == 1
    assert "vehicle" in texts_of(out)["adversarial", "q1"]


def test_texts_of_a_false_start_do_not_outlive_their_settings(perturb, out):
    broken = Gullible()
    broken.describe = lambda: broken.info if not (out / "perturbations").exists() else 1 / 0
    with pytest.raises(ZeroDivisionError):
        perturb(broken, arms="paraphrase")
    assert RETOLD in {line["question"] for line in records_in(out / "perturbations")}
    perturb(arms="paraphrase", translators=[tiny_marian(out.parent / name) for name in ("one", "two")])
    assert sorted(texts_of(out).values()) == sorted(QUESTIONS)  # random weights give nothing faithful


def test_a_torn_last_line_is_passed_over_and_a_damaged_one_is_named(perturb, out):
    perturb(arms="typos", limit=1)
    (path,) = (out / "perturbations").iterdir()
    path.write_text(path.read_text() + '{"dataset": "qu')
    assert perturb(arms="typos", limit=2).written == 1
    path.write_text(path.read_text() + "\n")
    with pytest.raises(InputError, match=f"{path.name}, line 2"):
        perturb(arms="typos")


def test_another_run_lends_its_texts_with_no_helper_at_hand(perturb, out, tmp_path, monkeypatch):
    first = tmp_path / "first"
    perturb(out=first, arms="typos,paraphrase")
    monkeypatch.setattr(Helper, "__init__", lambda *_: pytest.fail("A helper was fetched."))
    perturb(Gullible(model="other"), arms="typos,paraphrase", perturbations_from=first)
    assert texts_of(out) == texts_of(first)
    assert manifest_of(out)["conditions"] == manifest_of(first)["conditions"]
    assert len(records_in(out / "perturbations")) == 6


def test_reuse_checks_the_run_its_settings_and_its_questions(perturb, out, tmp_path, helpers):
    first = tmp_path / "first"
    perturb(out=first, arms="paraphrase", limit=2)
    (tmp_path / "edited").mkdir()
    edited = write(tmp_path / "edited/quiz.jsonl", [f"{text} Now" for text in QUESTIONS])
    retrained = [tiny_marian(tmp_path / "en-de"), helpers["translators"][1]]
    for options, message in [
        ({"perturbations_from": tmp_path}, "it is not a run"),
        ({"arms": "typos"}, "no typos arm for a dataset named quiz"),
        ({"min_similarity": 0.5}, "min_similarity 0.8, not 0.5"),
        ({"datasets": edited}, "has another question"),
        ({"translators": retrained}, "made with helpers"),
    ]:
        with pytest.raises(InputError, match=message):
            perturb(**{"arms": "paraphrase", "perturbations_from": first, **options})
    assert perturb(arms="paraphrase", perturbations_from=first).written == 3


def test_a_bad_helper_is_refused_before_the_model_is_asked(perturb, out, helpers, tmp_path):
    engine = Gullible()
    for options, message in [
        ({"masked_model": tmp_path / "absent"}, "--masked-model: There is no model folder"),
        ({"masked_model": helpers["similarity_model"]}, "--masked-model .* wrong kind"),
        ({"entailment_model": helpers["masked_model"]}, "--entailment-model .* wrong kind"),
        ({"similarity_model": helpers["translators"][0]}, "--similarity-model .* wrong kind"),
        ({"translators": helpers["translators"][0]}, "translates one way only"),
        ({"translators": [helpers["masked_model"], helpers["entailment_model"]]}, "cannot be loaded"),
        ({"helper_device": "abacus"}, "abacus"),
        ({"min_similarity": float("nan")}, "--min-similarity"),
        ({"query_budget": 2}, "--query-budget"),
    ]:
        with pytest.raises(InputError, match=message):
            perturb(engine, **options)
    assert not engine.asked
    assert not (out / "manifest.json").exists()


def test_helpers_are_freed_before_the_model_starts_and_at_the_end(perturb, monkeypatch):
    made, engine, seen = [], Gullible(), []
    original = Helper.__init__
    monkeypatch.setattr(
        Helper, "__init__", lambda helper, *args: made.append(helper) or original(helper, *args)
    )
    engine.fails = lambda prompt: seen.append(any("_loaded" in vars(helper) for helper in made))
    perturb(engine)
    assert (seen[0], any(seen), seen[-1]) == (False, True, False)


def test_a_translation_that_would_be_cut_is_left_out(helpers, tmp_path):
    taught = Translator(str(helpers["translators"][0]), "", "cpu")
    assert taught.translate([TAUGHT, "car " * 40], "English", "German") == {TAUGHT: GERMAN}
    rambling = Translator(str(tiny_marian(tmp_path / "rambling", {"car": "road " * 30})), "", "cpu")
    assert rambling.translate(["car"], "English", "German") == {}


def test_marian_from_the_hub_gets_its_vocabularies(helpers, tmp_path, monkeypatch):
    snapshot = tmp_path / "0123abc"
    snapshot.mkdir()

    def download(name, *, allow_patterns, **_):
        for path in (path for pattern in allow_patterns for path in helpers["translators"][0].glob(pattern)):
            shutil.copy(path, snapshot)
        return snapshot

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    translator = Translator("someone/en-de", "", "cpu")
    assert translator.translate([TAUGHT], "English", "German") == {TAUGHT: GERMAN}


def test_the_command_generates_the_reliability_arms_on_a_real_engine(
    steady, questions, out, helpers, tmp_path
):
    flags = [f"--{name.replace('_', '-')}={path}" for name, path in helpers.items() if name != "translators"]
    flags += [f"--translator={path}" for path in helpers["translators"]]
    flags += ["--model", tiny_model(tmp_path / "model"), "--engine", "transformers", "--dropout-passes", 2]
    steady("generate", "--dataset", questions, "--out", out, "--arms", "crs", *flags)
    results = json.loads(steady("score", out, "--format", "json").stdout)["results"]
    assert {each["arm"]: each["items"] for each in results} == dict.fromkeys([*ARMS.split(","), "dropout"], 3)


@pytest.mark.real_model
def test_flan_t5_gives_real_paraphrases():
    translator = Translator("google/flan-t5-base", "", "cpu")
    judges = Encoder(Settings.similarity_model, "", "cpu"), Judge(Settings.entailment_model, "", "cpu")
    asked = [
        "Who wrote the song that was played at the end of the film?",
        "The patient has not had a fever or chest pain.",
    ]
    items = [Item("quiz", str(place), "qa", text, "42") for place, text in enumerate(asked)]
    reworded, mistranslated = Paraphraser(translator, translator, *judges, 0.8).paraphrase(items)
    assert reworded != asked[0]
    assert reworded.startswith("Who wrote the song")
    assert mistranslated == asked[1]


def test_odd_questions_pass_through_every_arm(perturb, out, tmp_path):
    odd = [
        "The big car \ud83d is on the road",
        "The [MASK] big car {is} on\r\nthe road",
        "$" * 3001,
        "汽车",
        "?",
    ]
    odd += ["x," * 3000 + " big car", "the big car " * 400, "\u00a0big\u2028car—road.Q: big car"]
    assert perturb(datasets=write(tmp_path / "quiz.jsonl", odd), query_budget=9).written == 4 * len(odd)
    assert len(texts_of(out)["paraphrase", "q6"].split()) == 1200
