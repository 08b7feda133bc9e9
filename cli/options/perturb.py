"""The flags of the typos, paraphrase and adversarial arms. See docs/perturbations.md."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])


def _model(flag: str, default: str, purpose: str) -> Callable[[F], F]:
    return click.option(flag, default=default, show_default=True, metavar="MODEL", help=purpose)


def perturb_options(function: F) -> F:
    options: list[Callable[[F], F]] = [
        click.option(
            "--perturbations-from", metavar="RUN", help="Take typos and paraphrases from another run."
        ),
        click.option(
            "--translator",
            "translators",
            multiple=True,
            default=("Helsinki-NLP/opus-mt-en-de", "Helsinki-NLP/opus-mt-de-en"),
            show_default=True,
            metavar="MODEL",
            help="For paraphrases. Twice, into German and back; or once, for a T5 model that does both.",
        ),
        _model(
            "--similarity-model",
            "sentence-transformers/all-MiniLM-L6-v2",
            "Compares sentences, and finds a word's neighbours.",
        ),
        _model("--entailment-model", "cross-encoder/nli-MiniLM2-L6-H768", "Rejects changes of meaning."),
        _model(
            "--masked-model",
            "distilbert/distilbert-base-uncased",
            "Rejects words that do not suit their place.",
        ),
        click.option(
            "--min-similarity",
            type=float,
            default=0.8,
            show_default=True,
            help="The least cosine between a sentence and its rewording.",
        ),
        click.option(
            "--query-budget",
            type=int,
            default=200,
            show_default=True,
            metavar="N",
            help="The most queries in the attack on one item.",
        ),
        click.option(
            "--helper-device",
            default="auto",
            show_default=True,
            metavar="DEVICE",
            help="Where the models above run: cpu, cuda, cuda:1 and so on.",
        ),
    ]
    for option in reversed(options):
        function = option(function)
    return function
