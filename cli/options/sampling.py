"""The flags that say how a run samples. Each sets the field of its name in `Settings`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

_FLAGS = (
    click.option(
        "--decoding",
        type=click.Choice(["greedy", "sampled"]),
        default="greedy",
        show_default=True,
        help="For the prompt and order arms. The seed arm always samples.",
    ),
    click.option(
        "--sampling",
        type=click.Choice(["score", "model"]),
        default="score",
        show_default=True,
        help="The defaults of the next seven flags: SCORE's, or the model's generation_config.json.",
    ),
    click.option("--temperature", type=float, help="For the arms that sample.  [default: 0.7]"),
    click.option("--top-p", type=float, metavar="P", help="Keep the likeliest tokens that add up to P."),
    click.option("--top-k", type=int, metavar="K", help="Keep the K likeliest tokens."),
    click.option(
        "--min-p", type=float, metavar="P", help="Keep tokens at least P times as likely as the best."
    ),
    click.option("--repetition-penalty", type=float, help="Above 1, discourages tokens seen so far."),
    click.option("--presence-penalty", type=float, help="Taken from the logit of a token that was used."),
    click.option("--frequency-penalty", type=float, help="The same, once for each use."),
)


def sampling_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for flag in reversed(_FLAGS):
        command = flag(command)
    return command
