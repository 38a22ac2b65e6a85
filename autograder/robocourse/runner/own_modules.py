"""Lets a submission import the other files that were handed in with it."""

import sys
from collections.abc import Callable, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from robocourse.model.submission import module_name


class OwnModules(MetaPathFinder, Loader):
    def __init__(self, paths: Sequence[str], run: Callable[[ModuleType, str], None]) -> None:
        """`run(module, path)` runs one of the files in a module."""
        self._paths, self._run = {module_name(path): path for path in paths}, run
        parts = [name.split(".") for name in self._paths]
        self._packages = {".".join(each[:end]) for each in parts for end in range(1, len(each))}
        self._loaded: list[str] = []

    def install(self) -> None:
        """Takes the place of an earlier submission's files."""
        for finder in [each for each in sys.meta_path if isinstance(each, OwnModules)]:
            sys.meta_path.remove(finder)
            for name in finder._loaded:
                sys.modules.pop(name, None)
        if self._paths:
            sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        known = name in self._paths or name in self._packages
        if not known or name.partition(".")[0] in sys.stdlib_module_names:
            return None
        return ModuleSpec(name, self, is_package=name in self._packages)

    def exec_module(self, module: ModuleType) -> None:
        self._loaded.append(module.__name__)
        if path := self._paths.get(module.__name__):
            self._run(module, path)
