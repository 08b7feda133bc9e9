"""The code that an extractor rests on: imported apart from all else, and described for a version."""

from __future__ import annotations

import ast
import functools
import inspect
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib.util import decode_source
from pathlib import Path
from types import CodeType, ModuleType

_INSTALLED = ("site-packages", "dist-packages")


class Source:
    """A Python file, and the files that it imports from its folder, its package or the current folder."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        here, top = Path.cwd().resolve(), self.path.parent
        while (top / "__init__.py").is_file() and top != top.parent:
            top = top.parent
        if top == self.path.parent and top.is_relative_to(here):
            top = here  # as with `python -m folder.file`
        self._name = ".".join([*self.path.parent.relative_to(top).parts, "steady_parser"])
        self._roots = list(dict.fromkeys([self.path.parent, top, here]))
        self._own_names = {"steady_parser"}
        self._modules: dict[str, ModuleType] = {}
        self._search_path, self._folder = [*map(str, self._roots), *sys.path], here
        self.texts: dict[Path, str] = {}
        waiting = [self.path]
        while waiting:
            if (file := waiting.pop()) not in self.texts:
                self.texts[file] = ""
                try:
                    self.texts[file] = decode_source(file.read_bytes())
                    waiting += self._imported_by(file)
                except (SyntaxError, ValueError):
                    continue  # Python says so itself, if the file is ever imported

    def load(self) -> ModuleType:
        module = ModuleType(self._name)
        module.__file__, module.__package__ = str(self.path), self._name.rpartition(".")[0]
        with self.active():
            sys.modules[self._name] = module
            # Not by a loader, whose cache can miss an edit that the version would show.
            exec(compile(self.path.read_bytes(), self.path, "exec", dont_inherit=True), vars(module))
        return module

    @contextmanager
    def active(self) -> Iterator[None]:
        """Within this the file is as if run alone. Two extractors may each have a `utils.py` of their own."""
        before, folder = (sys.path, sys.argv, sys.dont_write_bytecode), Path.cwd()
        os.chdir(self._folder)
        others = self._swap_in(self._modules)
        sys.path, sys.argv = self._search_path, [str(self.path)]
        sys.dont_write_bytecode = True
        try:
            with redirect_stdout(sys.stderr):
                yield
        finally:
            self._search_path, self._folder = sys.path, Path.cwd()
            sys.path, sys.argv, sys.dont_write_bytecode = before
            os.chdir(folder)
            self._modules = self._swap_in(others)

    def _swap_in(self, modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
        own = self._own_names - sys.stdlib_module_names - {"steady_eval"}
        names = [name for name in sys.modules if name.partition(".")[0] in own or name == self._name]
        removed = {name: sys.modules.pop(name) for name in names}
        sys.modules.update(modules)
        return removed

    def _imported_by(self, file: Path) -> Iterator[Path]:
        """Wherever the import stands, so that the version does not depend on which lines ran."""
        for node in ast.walk(ast.parse(self.texts[file])):
            if not isinstance(node, ast.Import | ast.ImportFrom):
                continue
            level, start = getattr(node, "level", 0), getattr(node, "module", None)
            roots = file.parents[level - 1 : level] if level else self._roots
            for parts in (f"{start or ''}.{alias.name}".strip(".").split(".") for alias in node.names):
                for root in (root for root in roots if root.name not in _INSTALLED):
                    stems = [root.joinpath(*parts[:end]) for end in range(1, len(parts) + 1)]
                    files = [each for stem in stems for each in (Path(f"{stem}.py"), stem / "__init__.py")]
                    if found := [each for each in files if each.is_file()]:
                        self._own_names.add(self._name.partition(".")[0] if level else parts[0])
                        yield from found
                        break

    def describe(self, name: str) -> str:
        """Holds no path, so that a copy elsewhere has the same version."""
        return "\0".join([name, self.texts[self.path], *sorted(self.texts.values())])


def file_of(function: object) -> Path | None:
    """None for what was typed into a notebook or a prompt."""
    code = getattr(function, "__code__", None)
    return Path(code.co_filename) if code and Path(code.co_filename).is_file() else None


def describe(value: object, within: tuple[int, ...] = ()) -> str:
    """What decides a callable's answers: its code, and the values bound into it. Holds no addresses."""
    if id(value) in within or len(within) > 8:
        return ""

    def each(*values: object) -> str:
        return "\0".join(describe(part, (*within, id(value))) for part in values)

    match value:
        case None | str() | bytes() | int() | float() | Path():
            return repr(value)
        case re.Pattern():
            return each(value.pattern, value.flags)
        case list() | tuple():
            return each(*value)
        case set() | frozenset():
            return "\0".join(sorted(map(each, value)))
        case dict():
            return each(*value.items())
        case functools.partial():
            return each(value.func, value.args, value.keywords)
        case CodeType():
            return each(value.co_code, value.co_consts, value.co_names)
        case ModuleType():
            return value.__name__
        case type():
            return each([method for owner in value.__mro__[:-1] for method in _public(owner)])
    if inspect.ismethod(value):
        return each(value.__func__, value.__self__)
    if hasattr(value, "__wrapped__"):
        return describe(value.__wrapped__, (*within, id(value)))
    if inspect.isbuiltin(value):
        return each(value.__name__, value.__self__)
    if not inspect.isfunction(value):
        return each(type(value), getattr(value, "__dict__", None))
    file = file_of(value)
    written = Source(file).describe(value.__qualname__) if file else ""
    if file and "<" not in value.__qualname__:
        return written
    used = {name: value.__globals__[name] for name in _names(value.__code__) if name in value.__globals__}
    bound = [cell.cell_contents for cell in value.__closure__ or ()]
    return written + each(value.__code__, value.__defaults__, value.__kwdefaults__, bound, used)


def _public(owner: type) -> list[object]:
    return [value for name, value in vars(owner).items() if name == "__call__" or not name.startswith("__")]


def _names(code: CodeType) -> list[str]:
    inner = [name for const in code.co_consts if isinstance(const, CodeType) for name in _names(const)]
    return [*code.co_names, *inner]
