"""What the fields of a file that did not load probably are, as a message. Nothing is scored on a guess."""

from __future__ import annotations

import operator
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ...common.cells import as_list, as_text, option_cells
from ...common.columns import Record
from ...common.labels import option_letter
from .logs.prompts import listed_options
from .mapping import ROW_NUMBER, STAR
from .paths import leaves

Fields = Mapping[str, Sequence[Any]]  # by path: the values in the first records

# The likeliest first. A name matches the end of a path, with any index left out.
IDS = (
    *("item", "custom_id", "item_id", "question_id", "problem_id", "task_id", "example_id", "doc_id"),
    *("qid", "id", "uid", "unique_id", "idx", "index", "key"),
)
GOLDS = (
    *("gold", "gold_answer", "gold_label", "correct_answer", "ground_truth", "groundtruth", "true_answer"),
    *("true_label", "expected_answer", "expected_output", "expected", "reference_answer", "right_answer"),
    *("correct_option", "answer_key", "answerkey", "target", "reference", "gt", "gt_answer"),
)
MAYBE_GOLDS = (
    "answer",
    "answers",
    "label",
    "labels",
    "correct",
)  # or what the model said, or a verdict on it
QUESTIONS = ("question", "problem", "input", "query")
CATEGORIES = ("category", "subject", "topic")
NO_GUESS = "Name the response, the gold and the id with --map, as in --map response=FIELD."
_RESPONSES = (
    *("response", "choices.message.content", "choices.text", "message.content.text", "model_response"),
    *("output.content.text", "candidates.content.parts.text"),
    *("model_output", "raw_output", "output", "output_text", "completion", "generation", "generated_text"),
    *("prediction", "model_answer", "agent_answer", "llm_answer", "predicted_answer", "pred", "reply"),
    *("responses", "outputs", "completions", "generations", "predictions", "samples", "predict"),
    *("output_list", "messages.content"),
)
_VERDICTS = (
    *("logged_correct", "is_correct", "correct", "passed", "pass", "success", "verdict", "graded_list"),
    *("exact_match", "acc", "judgement", "judgment", "grade", "result", "score"),
)
TELL_APART = {
    "run": ("model", "model_name"),
    "dataset": ("task", "benchmark", "subset", "subject"),
    "variant": ("prompt_id", "template", "prompt_variant", "temperature"),
    "seed": ("sample", "sample_id", "trial", "epoch", "attempt", "repeat"),
}
_TRUTHS = {
    *("true", "yes", "1", "1.0", "correct", "right", "pass", "passed"),
    *("false", "no", "0", "0.0", "incorrect", "wrong", "fail", "failed"),
}
_INDEX = re.compile(r"\[[-\d*]+\]")
_ROWS_TO_DOUBT_A_FULL_SCORE = 10
_MOST_FIELDS = 40
# What a command leaves open, since the file does not settle it.
_TO_FILL_IN = {
    "--gold FILE": "FILE holds each id with its gold, or is a benchmark's name.",
    "gold=FIELD": "FIELD is the one that holds the right answer, and not the model's.",
    "=fromN:": "N is 0 or 1: the number that the first option has.",
}


def fields_of(head: Sequence[Record]) -> Fields:
    fields: defaultdict[str, list[Any]] = defaultdict(list)
    for record in head:
        for path, value in leaves(record):
            fields[path] += [value] if as_text(value) not in (None, "") else []
    return fields


def described(fields: Fields) -> str:
    """Each field with one of its values."""
    shown = list(fields.items())[:_MOST_FIELDS]
    width = min(max((len(path) for path, _ in shown), default=0), 48)
    lines = ["Its fields, with a value of each:"]
    for path, values in shown:
        sample = " ".join(_text(values[0])[:200].split()) if values else ""
        lines.append(f"  {path[:100]:{width}}  {sample[:50]}{'…' * (len(sample) > 50)}".rstrip())
    return "\n".join(lines + [f"  and {len(fields) - len(shown):,} more"] * (len(fields) > len(shown)))


def named(fields: Fields, names: Sequence[str], fits: Callable[[Sequence[Any]], bool] = bool) -> list[str]:
    """The paths that end in the likeliest of the names, and are the nearest the top among those."""
    for name in names:
        paths = [
            path
            for path, values in fields.items()
            if f".{_INDEX.sub('', path)}".endswith(f".{name}") and fits(values)
        ]
        if paths:
            return [path for path in paths if path.count(".") == min(each.count(".") for each in paths)]
    return []


def _with_telling(head: Sequence[Record], records: Iterable[Record]) -> list[Record]:
    """The first records, and later ones that show a second model or prompt, as a sorted file has."""
    seen = {name: _text(head[0][name]) for names in TELL_APART.values() for name in names if name in head[0]}
    alike = {name for name, text in seen.items() if all(_text(each.get(name)) == text for each in head)}
    found = list(head)
    for record in records if alike else ():
        if changed := {name for name in alike if _text(record.get(name)) != seen[name]}:
            found.append(record)
            if not (alike := alike - changed):
                break
    return found


def probable_flags(
    head: Sequence[Record], later: Iterable[Record], maps: Mapping[str, str], has_gold: bool
) -> list[str]:
    """What would probably read the file, given the maps that already work. Empty if there is no guess."""
    fields = fields_of(head)
    guess = {**_answers(head, fields, maps, has_gold), **maps}
    if not guess.keys() & {"response", "logged_correct"}:
        return []
    flags = []
    if not has_gold and "gold" not in guess:
        flags = ["--parser", "logged"] if "logged_correct" in guess else ["--gold", "FILE"]
    elif "response" not in guess:
        flags = ["--parser", "logged"]
    if guess.get("gold") in fields and "gold" not in maps:
        guess |= _reading_of_gold(head, fields, guess)
    head = _with_telling(head, later)
    guess = {**_keys(fields_of(head), guess, len(head)), **guess}
    words = [word for name, text in guess.items() if name != text for word in ("--map", f"{name}={text}")]
    return words + flags


def advice(paths: Sequence[str], flags: Sequence[str], has_gold: bool) -> str:
    if not flags:
        return NO_GUESS
    if has_gold:
        return f"If these are the right fields, pass these with --gold:\n  {shlex.join(flags)}"
    command = shlex.join(["steady", "score", *paths, *flags])
    return f"If these are the right fields, this reads it:\n  {command}{_remarks(flags)}"


def advice_in_python(flags: Sequence[str]) -> str:
    """For a table in memory, which no command can name."""
    if not flags:
        return "Name the response, the gold and the id, as in columns={'response': FIELD}."
    pairs = list(zip(flags[::2], flags[1::2], strict=True))
    columns = dict(text.split("=", 1) for flag, text in pairs if flag == "--map")
    others = "".join(f", {flag[2:]}={text!r}" for flag, text in pairs if flag != "--map")
    return f"If these are the right fields, pass:\n  columns={columns}{others}{_remarks(flags)}"


def _remarks(flags: Sequence[str]) -> str:
    return "".join(f"\n{remark}" for mark, remark in _TO_FILL_IN.items() if mark in " ".join(flags))


def _answers(
    head: Sequence[Record], fields: Fields, maps: Mapping[str, str], has_gold: bool
) -> dict[str, str]:
    """The response, the gold and the verdict."""
    free = {path: values for path, values in fields.items() if path not in maps.values()}
    verdict = _family(free, r"(?:is_)?correct|passed", _are_truths) or _one(
        named(free, _VERDICTS, _are_truths)
    )
    gold = maps.get("gold") or _one(named(free, GOLDS)[:1])
    said = (*_RESPONSES, *(("answer", "answers", "solution") if gold or has_gold else ()))
    maybe_golds: Sequence[str] = MAYBE_GOLDS
    if "instruction" in fields and named({k: v for k, v in free.items() if k != "output"}, _RESPONSES):
        said, maybe_golds = tuple(name for name in said if name != "output"), (*MAYBE_GOLDS, "output")
    spoken = {path: values for path, values in free.items() if not _is_asked(fields, path)}
    response = maps.get("response") or _family(spoken, "|".join(said)) or _one(named(spoken, said))
    if not response and len([path for path in free if re.fullmatch(r"\w+_response", path)]) > 1:
        response = f"{STAR}_response"
    if verdict and STAR in verdict and not (response and STAR in response):
        response = None
    if not (gold or has_gold or verdict) and response:
        maybe = [path for name in maybe_golds for path in named(free, [name])[:1] if path != response]
        is_unclear = len(maybe) > 1 or (maybe and _is_always_said(head, maybe[0], response))
        gold = "FIELD" if is_unclear else _one(maybe)
    guess = {"response": response, "gold": None if has_gold else gold}
    # A verdict on one answer, such as a vote, says nothing of each sample.
    if verdict and (not response or _is_several(fields, verdict) == _is_several(fields, response)):
        # A bare `score` of 0 or 1 may be anything, so it needs a gold beside it to be checked against.
        guess["logged_correct"] = verdict if gold or not verdict.endswith("score") else None
        answer = re.sub(r"_?(is_)?correct$", "", verdict)
        if not response and STAR in answer and answer.replace(STAR, "1") in fields:
            guess["logged_answer"] = answer
    return {name: text for name, text in guess.items() if text}


def _is_asked(fields: Fields, path: str) -> bool:
    """Whether it is a turn of a conversation, and not the model's."""
    return any(role != "assistant" for role in fields.get(f"{path.rpartition('.')[0]}.role", ()))


def _is_always_said(head: Sequence[Record], answer: str, response: str) -> bool:
    """An answer that every response ends in was probably taken from it, and as a gold would score 100%."""
    pairs = [(_text(own.get(answer)), _text(own.get(response))) for own in map(dict, map(leaves, head))]
    return len(pairs) >= _ROWS_TO_DOUBT_A_FULL_SCORE and all(
        re.search(rf"(?<!\w){re.escape(found)}(?!\w)", text[-len(found) - 30 :])
        for found, text in pairs
        if found
    )


def _keys(fields: Fields, guess: Mapping[str, str], rows: int) -> dict[str, str]:
    """The id, and what tells apart the rows that share it."""
    top = {path: values for path, values in fields.items() if STAR not in path and path not in guess.values()}
    ids = named({path: values for path, values in top.items() if path.count(".") < 2}, IDS)
    keys = {"item": ids[0] if ids and len(fields[ids[0]]) == rows else ROW_NUMBER}
    several = guess.get("response") or guess["logged_correct"]
    if re.search(r"(^|\.)\*[._]", several) or "," in several:
        keys["run"] = STAR
    questions = named(top, QUESTIONS)
    is_repeated = any(len({*map(_text, fields[each])}) < rows for each in (ids or questions)[:1])
    for name, names in TELL_APART.items():
        columns = [each for each in names if len({*map(_text, top.get(each, ()))}) > 1]
        is_used = name == "run" or is_repeated
        if columns and is_used and name not in fields and name not in keys:
            keys[name] = columns[0]
    if keys["item"] == ROW_NUMBER and questions:
        keys["question"] = questions[0]  # shows up two files that are not in one order
        if any(keys.get(name, STAR) != STAR for name in ("run", "variant", "seed")):
            keys["item"] = questions[0]
    if reasons := named(fields, ("finish_reason", "stop_reason", "finishreason")):
        is_alike = (STAR in reasons[0]) == (STAR in several)
        keys |= {"finish_reason": reasons[0]} if is_alike and len(reasons) == 1 else {}
    return keys


def _reading_of_gold(head: Sequence[Record], fields: Fields, guess: Mapping[str, str]) -> dict[str, str]:
    """Golds that are words are short answers, and those that number options must say where they start."""
    gold = guess["gold"]
    golds = [_text(value).strip() for value in fields.get(gold, ())]
    options = [option_cells({k: v for k, v in each.items() if "answer" not in k}) or [] for each in head]
    said = [_text(value) for value in fields.get(guess.get("response", ""), ())]
    is_choice = any(len(each) > 1 for each in options) or 2 * sum(map(_picks_a_letter, said)) > len(said)
    if is_choice and all(text.isdecimal() and len(text) < 2 for text in golds):
        if any(options) and all(text in each for text, each in zip(golds, options, strict=False)):
            return {}
        is_last = any(text == str(len(each)) for text, each in zip(golds, options, strict=False))
        base = "from0" if "0" in golds else "from1" if is_last else "fromN"
        numbered = ["gold", "response"] if said and all(map(str.isdecimal, said)) else ["gold"]
        return {name: f"{base}:{guess[name]}" for name in numbered}
    for question in named(fields, (*QUESTIONS, "prompt"))[:1] if not any(options) else ():
        shown = [listed_options(_text(value)).values() for value in fields[question]]
        is_text = len(shown) == len(golds) and all(map(operator.contains, shown, golds))
        if is_text and not all(map(option_letter, golds)):
            return {"options": question}
    are_lists = any(isinstance(value, list) for value in fields.get(gold, ()))
    words = [text for text in golds if not option_letter(text) and not re.search(r"[\d\\^=]", text)]
    if "kind" not in fields and not any(options) and (are_lists or 2 * len(words) > len(golds)):
        return {"kind": "const:qa"}
    return {}


def _family(fields: Fields, stems: str, fits: Callable[[Sequence[Any]], bool] = bool) -> str | None:
    """A pattern for several numbered fields, such as `answer_*` or `answer*_correct`."""
    families = defaultdict(list)
    for path, values in fields.items():
        if re.fullmatch(rf"(?:{stems})_?\d+|[a-z_]+\d+_(?:{stems})", path) and fits(values):
            families[re.sub(r"\d+", STAR, path)].append(path)
    return next((pattern for pattern, paths in families.items() if len(paths) > 1), None)


def _one(paths: Sequence[str]) -> str | None:
    """One source for all the paths: `*.solution` for `a.solution` and `b.solution`."""
    tails = {path.partition(".")[2] for path in paths}
    return f"*.{tails.pop()}" if len(paths) > 1 and len(tails) == 1 else next(iter(paths), None)


def _is_several(fields: Fields, source: str) -> bool:
    return STAR in source or any(isinstance(value, list) for value in fields.get(source, ()))


def _are_truths(values: Sequence[Any]) -> bool:
    texts = [text for value in values for text in as_list(value) or [_text(value)]]
    return bool(texts) and {text.strip().lower() for text in texts} <= _TRUTHS


def _picks_a_letter(response: str) -> bool:
    return bool(re.search(r"(^|[ (*])[A-J][).*]*\s*$|^\(?[A-J][).]", response[:20] + response[20:][-20:]))


def _text(value: Any) -> str:
    return as_text(value) or ""
