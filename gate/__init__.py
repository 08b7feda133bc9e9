"""`steady gate`: the paired check, made early on growing samples. It joins `generate` and `score`."""

from .live import gate
from .looks import GateResult, GateVerdict, Look
from .replay import replay

__all__ = ["GateResult", "GateVerdict", "Look", "gate", "replay"]
