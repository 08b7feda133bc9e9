"""The readers of other tools' logs, in the order in which they are offered files."""

from __future__ import annotations

from collections.abc import Sequence

from . import mmlu_pro
from .base import LogReader

LOG_READERS: Sequence[LogReader] = (mmlu_pro,)
