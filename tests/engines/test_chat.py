"""Templates, token boundaries and model files."""

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file

from steady_eval.common.errors import InputError
from steady_eval.engines.base import EngineConfig, Message, Prompt
from steady_eval.engines.chat import ChatTokenizer
from steady_eval.engines.weights import resolve_model
from support.tiny_model import TEMPLATE, tiny_model

USER, SYSTEM = Message("user", "Why?"), Message("system", "Be brief.")
BOS = 0


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("models") / "tiny")


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "tiny")


@pytest.fixture
def load(folder):
    def load(template=TEMPLATE, **settings):
        (folder / "chat_template.jinja").unlink()
        if template:
            (folder / "chat_template.jinja").write_text(template)
        return ChatTokenizer(EngineConfig(str(folder), **settings))

    return load


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_text_opens_the_assistant_s_turn(load):
    expected = "<s><|system|>\nBe brief.<|end|>\n<|user|>\nWhy?<|end|>\n<|assistant|>\nAnswer:"
    assert load().render(Prompt((SYSTEM, USER), "Answer:")) == expected


@pytest.mark.parametrize("prompt", [Prompt((USER,)), Prompt(text="Why?"), Prompt(text="<s>Why?"), Prompt()])
@pytest.mark.parametrize("template", [TEMPLATE, None], ids=["chat", "base"])
def test_there_is_exactly_one_bos(load, template, prompt):
    ids = load(template).encode(prompt)
    assert (ids[0], ids.count(BOS)) == (BOS, 1)


def test_a_template_without_bos_gets_none(load):
    assert BOS not in load(TEMPLATE.replace("{{ bos_token }}", "")).encode(Prompt((USER,)))


def test_a_base_model_reads_messages_as_paragraphs(load):
    assert load(None).render(Prompt((SYSTEM, USER), "Answer:")) == "Be brief.\n\nWhy?\n\nAnswer:"


@pytest.mark.parametrize(
    "template",
    [
        "{% if messages[0].role == 'system' %}{{ raise_exception('No') }}{% endif %}" + TEMPLATE,
        TEMPLATE.replace("in messages", "in messages if message.role != 'system'"),
    ],
    ids=["raises", "drops"],
)
def test_a_system_message_is_never_lost_in_silence(load, template):
    chat = load(template)
    assert "Why?" in chat.render(Prompt((USER,)))
    with pytest.raises(InputError, match="takes no system message"):
        chat.render(Prompt((SYSTEM, USER)))


def test_template_kwargs_reach_the_template_and_the_identity(load):
    chat = load(chat_template_kwargs={"enable_thinking": False})
    assert chat.render(Prompt((USER,))).endswith("<think></think>")
    assert chat.identity()["chat_template_kwargs"] == {"enable_thinking": False}


@pytest.mark.parametrize(
    ("template", "settings", "message"),
    [
        (TEMPLATE, {"chat_template_kwargs": {"enable_think": False}}, "never reads it"),
        (TEMPLATE, {"chat_template_kwargs": {"add_generation_prompt": False}}, "cannot set"),
        (None, {"chat_template_kwargs": {"enable_thinking": False}}, "no chat template"),
        ("{{ effort + 1 }}", {"chat_template_kwargs": {"effort": "high"}}, "template of .* failed"),
        ("{% if %}", {}, "template of .* failed"),
        (TEMPLATE, {"template_date": "yesterday"}, "--template-date"),
    ],
)
def test_template_mistakes_are_explained(load, template, settings, message):
    with pytest.raises(InputError, match=message):
        load(template, **settings).render(Prompt((USER,)))


def test_the_date_is_pinned_and_recorded_only_where_a_template_prints_it(load):
    template = "\n{% if strftime_now is defined %}{{ 'On ' + strftime_now('%d %b %Y') }}{% endif %}"
    dated = load(template + TEMPLATE, template_date="2024-02-29")
    assert dated.render(Prompt((USER,))).startswith("\nOn 29 Feb 2024<s>")
    assert dated.identity()["template_date"] == "2024-02-29"
    assert load(template_date="2024-02-29").identity()["template_date"] is None


def test_end_tokens_come_from_all_three_sources(load, folder):
    edit_config(folder, eos_token_id=[30, 31])
    (folder / "generation_config.json").write_text('{"eos_token_id": 2}')
    assert load().end_token_ids == {1, 2, 30, 31}


def test_decoding_keeps_think_tags_and_spacing_and_drops_end_tokens(load):
    chat, text = load(), "<think> hm , 日本 . </think>\nB"
    assert chat.decode(chat.encode(Prompt(text=text + "<|end|>"))[1:]) == text


@pytest.mark.parametrize(
    ("text", "continuations", "scored"),
    [
        ("Answer:", (" A", " the capital"), [" A", " the capital"]),
        # The space joins the letter's token but not the digit's, and both must pay for it.
        ("Answer: ", ("A", "7"), [" A", " 7"]),
        ("the cap", ("ital", " is"), [" capital", " cap is"]),
        ("", ("what",), ["what"]),
    ],
)
def test_all_continuations_are_scored_from_one_token_boundary(load, text, continuations, scored):
    chat = load()
    encoded = chat.encode_continuations(Prompt(text=text), continuations)
    assert [ids for ids, _ in encoded] == [chat.encode(Prompt(text=text + c)) for c in continuations]
    assert [chat.decode(ids[-count:]) for ids, count in encoded] == scored
    assert len({tuple(ids[:-count]) for ids, count in encoded}) == 1


def test_the_context_is_the_smaller_of_the_model_s_and_the_user_s(load):
    assert [load(max_length=limit).context_length for limit in (None, 100, 10**6)] == [4096, 100, 4096]


def test_the_tokenizer_needs_no_weights_but_the_model_does(folder):
    (folder / "model.safetensors").unlink()
    assert ChatTokenizer(EngineConfig(str(folder))).encode(Prompt()) == [BOS]
    with pytest.raises(InputError, match="holds no weights"):
        resolve_model(EngineConfig(str(folder)))


@pytest.mark.parametrize("name", ["model.safetensors", "pytorch_model.bin"])
def test_the_fingerprint_notices_a_change_to_any_one_tensor(original, folder, name):
    weights, save = load_file(original / "model.safetensors"), save_file if "safe" in name else torch.save
    (folder / "model.safetensors").unlink()

    def fingerprint(changes):
        save(weights | changes, folder / name)
        return resolve_model(EngineConfig(str(folder))).fingerprint

    assert fingerprint({}) == fingerprint({})
    assert (
        len({fingerprint({}), *(fingerprint({key: weights[key] * 1.01}) for key in weights)})
        == len(weights) + 1
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no model folder"),
        (lambda f: (f / "config.json").unlink(), "no config.json"),
        (lambda f: (f / "config.json").rename(f / "adapter_config.json"), "is an adapter"),
        (lambda f: (f / "config.json").write_text("{"), "could not be loaded"),
        (lambda f: edit_config(f, model_type="own", auto_map={"AutoConfig": "own.C"}), "--trust-remote-code"),
        (lambda f: [path.unlink() for path in f.glob("tokenizer*")], "tokenizer|could not be loaded"),
        (lambda f: (f / "generation_config.json").write_text("{"), "generation_config.json"),
        (lambda f: (f / "model.safetensors").write_text("version https://git-lfs"), "Git LFS"),
        (lambda f: (p := f / "model.safetensors").write_bytes(p.read_bytes()[:-9]), "cut short"),
    ],
)
def test_a_damaged_model_folder_is_explained(folder, damage, message):
    damage(folder)
    with pytest.raises(InputError, match=message):
        ChatTokenizer(EngineConfig(str(folder)))
        resolve_model(EngineConfig(str(folder)))


def test_a_name_that_the_hub_cannot_supply_is_explained(monkeypatch):
    def refuse(*_, **__):
        raise OSError("404 Client Error.\nMore detail")

    monkeypatch.setattr("huggingface_hub.snapshot_download", refuse)
    with pytest.raises(InputError, match=r"some/model is not a folder here.*\(404 Client Error\)"):
        ChatTokenizer(EngineConfig("some/model"))
