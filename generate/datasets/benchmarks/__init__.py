"""The built-in benchmarks: every `Benchmark` that a file in this folder defines."""

from importlib import import_module
from pkgutil import iter_modules

from ..benchmark import Benchmark

BENCHMARKS = {
    defined.name: defined
    for file in iter_modules(__path__)
    for defined in vars(import_module(f".{file.name}", __name__)).values()
    if isinstance(defined, Benchmark)
}
