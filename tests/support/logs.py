"""Small logs in other tools' layouts, and a way to read them as `steady score` does."""

import json
from types import SimpleNamespace

from steady_eval.score.api import score
from steady_eval.score.readers.base import Notes
from steady_eval.score.readers.logs import log_readers
from support.table_files import jsonl_text, write

TIME = "2025-01-02T03-04-05.678901"
LATER = "2025-02-02T03-04-05.678901"


def read_logs(path, **options):
    """The rows and notes of a file or folder, and the files that no reader claimed."""
    left = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
    rows, notes = [], Notes(**options)
    for reader in log_readers():
        if claimed := reader.claim(left):
            rows += reader.read(claimed, notes)
            left = [file for file in left if file not in claimed]
    return SimpleNamespace(rows=rows, notes=notes, left=left, warnings="\n".join(notes.warnings))


def accuracies(path, parser=None, **options):
    """What `steady score` gives, by dataset and arm."""
    results = score(path, parser=parser, **options).results
    return {(result.dataset, result.arm): round(result.accuracy, 4) for result in results}


def write_json(path, document):
    return write(path, json.dumps(document, indent=1))


def write_lines(path, records):
    return write(path, jsonl_text(records))


def write_lm_eval(folder, tasks, *, time=TIME, model_args="pretrained=org/model", seed=0, config=None):
    """One invocation's results file, and a samples file for each task's records."""
    write_json(
        folder / f"results_{time}.json",
        {
            "results": {task: {"alias": task, "exact_match,none": 0.5} for task in tasks},
            "configs": {task: {"task": task, **(config or {})} for task in tasks},
            "config": {"model": "hf", "model_args": model_args, "random_seed": seed},
        },
    )
    return [write_lines(folder / f"samples_{task}_{time}.jsonl", records) for task, records in tasks.items()]


def generated(doc_id=0, target="4", response="It is 4.", *, doc=None, settings=None, **logged):
    """A record of a `generate_until` task."""
    responses = response if isinstance(response, list) else [response]
    return {
        "doc_id": doc_id,
        "doc": doc or {"question": "What is 2 + 2?"},
        "target": target,
        "arguments": {"gen_args_0": {"arg_0": "The prompt", "arg_1": settings or {"do_sample": False}}},
        "resps": [responses],
        "filtered_resps": responses[:1],
        **(logged or {"exact_match": 1.0}),
    }


def ranked(target, continuations, logprobs, *, doc=None, **logged):
    """A record of a `multiple_choice` task."""
    return {
        "doc_id": 0,
        "doc": doc or {"question": "Which?"},
        "target": target,
        "arguments": {
            f"gen_args_{i}": {"arg_0": "Which?", "arg_1": text} for i, text in enumerate(continuations)
        },
        "resps": [[[str(logprob), "False"]] for logprob in logprobs],
        **logged,
    }
