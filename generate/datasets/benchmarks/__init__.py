"""The built-in benchmarks: every `Benchmark` that a file in this folder defines, alone or in a tuple."""

from importlib import import_module
from pkgutil import iter_modules

from ..benchmark import Benchmark

BENCHMARKS = {
    each.name: each
    for file in iter_modules(__path__)
    for defined in vars(import_module(f".{file.name}", __name__)).values()
    for each in (defined if isinstance(defined, tuple) else (defined,))
    if isinstance(each, Benchmark)
}
