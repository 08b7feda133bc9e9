"""Datasets and prompts in, an archive out.

Names load on first use, so that `steady --help` can read the settings' defaults and nothing else.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import generate
    from .run.session import Summary
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import api

        return getattr(api, name)


__all__ = ["Summary", "generate"]
