"""The readers of other tools' logs, in the order in which they are offered files."""

from __future__ import annotations

from collections.abc import Sequence

from . import inspect_ai, lm_eval, mmlu_pro, nemo_skills
from .base import LogReader

LOG_READERS: Sequence[LogReader] = (lm_eval, inspect_ai, nemo_skills, mmlu_pro)
