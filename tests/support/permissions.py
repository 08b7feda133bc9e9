"""Making file permissions bind the tests, also where they run as root."""

import ctypes
import sys
from contextlib import contextmanager

import pytest

_CAPABILITY_VERSION = 0x20080522
_DAC_OVERRIDE, _DAC_READ_SEARCH = 1 << 1, 1 << 2


@contextmanager
def with_mode(mode, *paths):
    """Give `paths` this mode for a while, during which this thread cannot override permissions."""
    if sys.platform != "linux":
        pytest.skip("needs Linux's capabilities")
    libc = ctypes.CDLL(None)
    header, capabilities = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, capabilities) == 0
    effective, modes = capabilities[0], {path: path.stat().st_mode for path in paths}
    try:
        for path in paths:
            path.chmod(mode)
        capabilities[0] &= ~(_DAC_OVERRIDE | _DAC_READ_SEARCH)
        assert libc.capset(header, capabilities) == 0
        yield
    finally:
        capabilities[0] = effective
        libc.capset(header, capabilities)
        for path, old in modes.items():
            path.chmod(old)
